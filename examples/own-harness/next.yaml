profile: ./profile.yaml
command: [python, ./agent-next.py]
