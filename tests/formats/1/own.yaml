format: 1
profile: profile.yaml
command: ["true"]
