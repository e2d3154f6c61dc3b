format: 1
harness: bare
env: {GREETING: hello}
scenarios: [suite]
