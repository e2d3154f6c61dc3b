profile: ./profile.yaml
command: [python, ./agent.py]
