versions:
  # With no mode set, the terminal UI starts in auto mode and -p does not. A target's own settings
  # are laid over this file.
  - from: 2.1.283
    presets:
      interactive:
        files: {~/.claude/settings.json: '{"permissions": {"defaultMode": "auto"}}'}
  - before: 2.1.280
    record:
      network:
        http_proxy: [https_proxy, HTTPS_PROXY, http_proxy, HTTP_PROXY]
        no_proxy_forms: [subdomains, ports, star_in_list, star_for_addresses]
  - before: 2.1.113
    install:
      runtime: node
      command: [node, "{{install}}/node_modules/@anthropic-ai/claude-code/cli.js"]
    record:
      network:
        no_proxy: [NO_PROXY, no_proxy]
        no_proxy_forms: [wildcards, ports, spaces, star_in_list, star_for_addresses]
        partial_no_proxy: true
        authorities: [NODE_EXTRA_CA_CERTS]
