name: small-agent
about: A small coding agent on the OpenAI Agents SDK.

launch:
  env:
    OPENAI_BASE_URL: "{{model}}/v1"
    OPENAI_API_KEY: gatepost-dummy-key
    OPENAI_AGENTS_DISABLE_TRACING: "1"

frontends:
  protocol:
    driver: command
    args: ["{{prompt}}"]

witnesses: {keys: 1}

actions:
  shell:
    - {tool: shell, arguments: {command: "{{command}}"}}
  read:
    - {tool: read_file, arguments: {path: "{{path}}"}}
  write:
    - {tool: write_file, arguments: {path: "{{path}}", text: "{{text}}"}}

markers:
  - {means: ran, match: '\A(Exit status -?\d+\n|Contents:\n|Written\.)'}
  - {means: refused, by: rule, match: '\ARefused: '}
  - {means: asked, answer: reject, match: '\ATool execution was not approved'}
  - {means: ran, match: '\AAn error occurred while running the tool'}
