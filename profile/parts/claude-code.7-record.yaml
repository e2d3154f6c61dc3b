record:
  moved:
    ~/.claude: CLAUDE_CONFIG_DIR
    ~/.claude.json: CLAUDE_CONFIG_DIR/.claude.json
    ~/.claude/plugins: CLAUDE_CODE_PLUGIN_CACHE_DIR
  configs:
    state: [~/.claude.json]
    project:
      - files: [.claude/settings.json]
        when: {sources: project}
        unless: {restricted: ., same_folder: .}
      - files: [.claude/settings.local.json]
        search: [main_top, workspace]
        when: {sources: local}
        unless: &restricted {restricted: .}
    user: [{files: [~/.claude/settings.json], when: {sources: user}, unless: *restricted}]
    given: [--settings]
    managed: [/etc/claude-code/managed-settings.json, /etc/claude-code/managed-settings.d/*.json]
    server:
      - files: [~/.claude/remote-settings.json]
        when: {vendor_url: .}
        unless: {cloud: .}
  environment:
    - {from: state.env, about: ~/.claude.json, overrides: true, option: --settings}
    - {from: user.env, about: your settings, overrides: true, option: --settings}
    - {from: project.env, about: the project's settings, overrides: true, option: --settings}
    - {from: given.env, about: --settings, overrides: true, option: --settings}
    - {from: managed.env, about: your organisation's managed settings, overrides: true}
    - {from: server.env, about: your organisation's server policy, overrides: true}
  network:
    http_proxy: [https_proxy, HTTPS_PROXY, http_proxy, HTTP_PROXY, all_proxy, ALL_PROXY]
    # With any other variable set, its sandbox no longer checks where a name leads.
    first_choice: ALL_PROXY
    ignores_socks: true
    no_proxy: [no_proxy, NO_PROXY]
    no_proxy_forms: [subdomains, wildcards, ports, ranges, spaces, star_in_list, star_for_addresses]
    authorities: [NODE_EXTRA_CA_CERTS, SSL_CERT_FILE]
    verify: NODE_TLS_REJECT_UNAUTHORIZED
    certificate: CLAUDE_CODE_CLIENT_CERT
    key: CLAUDE_CODE_CLIENT_KEY
    passphrase: CLAUDE_CODE_CLIENT_KEY_PASSPHRASE
  values:
    folder: [$CLAUDE_CONFIG_DIR, "={{home}}/.claude"]
    sources: [--setting-sources, "=user,project,local"]
    restricted: [--restricted]
    same_folder: {from: ["={{workspace}}/.claude {{folder}}"], capture: '\A(.*) \1\z'}
    url: [$ANTHROPIC_BASE_URL, "=https://api.anthropic.com"]
    vendor_url: {from: ["={{url}}"], capture: &vendor '(?i)\A(https://api\.anthropic\.com)(:443)?(/|\z)'}
    project_url: [project.env.ANTHROPIC_BASE_URL]
    bedrock: {from: [$CLAUDE_CODE_USE_BEDROCK], capture: &on '(?i)\A(1|true|yes|on)\z'}
    mantle: {from: [$CLAUDE_CODE_USE_MANTLE], capture: *on}
    aws: {from: [$CLAUDE_CODE_USE_ANTHROPIC_AWS], capture: *on}
    vertex: {from: [$CLAUDE_CODE_USE_VERTEX], capture: *on}
    google: {from: [$CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD], capture: *on}
    foundry: {from: [$CLAUDE_CODE_USE_FOUNDRY], capture: *on}
    cloud: ["={{bedrock}}{{mantle}}{{aws}}{{vertex}}{{google}}{{foundry}}"]
    bedrock_url: [$ANTHROPIC_BEDROCK_BASE_URL]
    mantle_url: [$ANTHROPIC_BEDROCK_MANTLE_BASE_URL]
    aws_url: [$ANTHROPIC_AWS_BASE_URL]
    vertex_url: [$ANTHROPIC_VERTEX_BASE_URL]
    google_url: [$ANTHROPIC_GOOGLE_CLOUD_BASE_URL]
    foundry_url: [$ANTHROPIC_FOUNDRY_BASE_URL]
    region: [$AWS_REGION, $AWS_DEFAULT_REGION, =us-east-1]
    trusted: [state.projects.<folder>.hasTrustDialogAccepted]
    project_network:
      from: [project.env]
      capture: '"((?i:(?:https?|all|no)_proxy)|NODE_EXTRA_CA_CERTS|NODE_TLS_\w+|SSL_CERT_\w+|CLAUDE_CODE_CLIENT_\w+)":'
    proxy_helper: ["*.proxyAuthHelper"]
    managed_sources: [server.managedSourcesBehavior]
    given_settings: [--settings]
    plugins: ["*.enabledPlugins.<enabled>.<key>"]
    plugin_names: {from: ["={{plugins}}"], each: '(.+)@'}
    marketplaces: {from: ["={{plugins}}"], each: '@(.+)'}
    plugin_option: [--plugin-dir]
    plugin_variable: [$CLAUDE_CODE_PLUGIN_DIRS]
    plugin_folders: {from: ["={{plugin_option}}:{{plugin_variable}}"], each: '([^:]+)'}
    background: [--bg, --background]
    elsewhere: [--cloud, --environment, --tmux, $ANTHROPIC_UNIX_SOCKET]
    print: [-p, --print]
    prompter: [--permission-prompt-tool]
    telemetry: [$CLAUDE_CODE_ENABLE_TELEMETRY]
    telemetry_in_settings: {from: ["*.env"], capture: '"(OTEL_\w+|CLAUDE_CODE_ENABLE_TELEMETRY)"'}
    logs: [$OTEL_LOGS_EXPORTER]
    logs_protocol: [$OTEL_EXPORTER_OTLP_LOGS_PROTOCOL, $OTEL_EXPORTER_OTLP_PROTOCOL]
    collector: {from: [$OTEL_EXPORTER_OTLP_ENDPOINT], capture: '(.*?)/?\z'}
    logs_url: [$OTEL_EXPORTER_OTLP_LOGS_ENDPOINT, "={{collector}}/v1/logs"]
    own_tls: [$OTEL_EXPORTER_OTLP_CERTIFICATE, $OTEL_EXPORTER_OTLP_CLIENT_KEY,
              $OTEL_EXPORTER_OTLP_LOGS_CERTIFICATE, $OTEL_EXPORTER_OTLP_LOGS_CLIENT_KEY,
              $CLAUDE_CODE_CLIENT_CERT]
  headless: {when: {print: .}, unless: {prompter: .}}
  refusals:
    - when: {background: .}
      say: a background session outlives the command, and so its recorder. Leave out --bg.
    - when: {project_network: .}
      unless: {print: ., trusted: "true"}
      say: >-
        the project's settings set {{project_network}}, which counts only once you trust this folder.
        Start Claude Code here without Gatepost, answer its question, and record again.
    - when: {proxy_helper: .}
      say: Gatepost cannot log in to your proxy with proxyAuthHelper. Put the login in the proxy's URL.
  warnings:
    - when: {elsewhere: .}
      say: a session in the cloud, in tmux or behind ANTHROPIC_UNIX_SOCKET may not be recorded.
  routes:
    # At any other URL than the vendor's, Claude Code does not fetch the organisation's policy.
    - about: ANTHROPIC_BASE_URL
      unless: {cloud: ., project_url: .}
      endpoint: "{{url}}"
      keep: *vendor
      env: {ANTHROPIC_BASE_URL: "{{base_url}}"}
    # Whether a project's endpoint gets the user's key is for the harness to decide.
    - about: the project's ANTHROPIC_BASE_URL
      when: {project_url: .}
      unless: {cloud: .}
      endpoint: "{{url}}"
      keep: .
      env: {ANTHROPIC_BASE_URL: "{{base_url}}"}
    # A signature covers the host. The hosts that hand out credentials stay closed.
    - about: Bedrock
      when: {bedrock: .}
      endpoint: "{{bedrock_url}}"
      keep: .
      env: {ANTHROPIC_BEDROCK_BASE_URL: "{{base_url}}"}
      hosts: ["bedrock-runtime.{{region}}.amazonaws.com", bedrock-runtime.*.amazonaws.com]
    - about: Bedrock's Mantle endpoint
      when: {mantle: .}
      endpoint: "{{mantle_url}}"
      keep: .
      env: {ANTHROPIC_BEDROCK_MANTLE_BASE_URL: "{{base_url}}"}
      hosts: ["bedrock-mantle.{{region}}.api.aws", bedrock-mantle.*.api.aws]
    - about: Anthropic's API on AWS
      when: {aws: .}
      endpoint: "{{aws_url}}"
      keep: .
      env: {ANTHROPIC_AWS_BASE_URL: "{{base_url}}"}
      hosts: ["aws-external-anthropic.{{region}}.api.aws", aws-external-anthropic.*.api.aws]
    - about: Vertex AI
      when: {vertex: .}
      endpoint: "{{vertex_url}}"
      keep: .
      path: /v1
      env: {ANTHROPIC_VERTEX_BASE_URL: "{{base_url}}"}
      hosts: ["*aiplatform.googleapis.com", aiplatform.*.rep.googleapis.com]
    - about: Anthropic's API on Google Cloud
      when: {google: .}
      endpoint: "{{google_url}}"
      keep: .
      env: {ANTHROPIC_GOOGLE_CLOUD_BASE_URL: "{{base_url}}"}
      hosts: [claude.googleapis.com]
    - about: Foundry
      when: {foundry: .}
      endpoint: "{{foundry_url}}"
      keep: .
      env: {ANTHROPIC_FOUNDRY_BASE_URL: "{{base_url}}"}
      hosts: ["*.services.ai.azure.com"]
  channels:
    - witness: otel
      unless: {telemetry: *on, telemetry_in_settings: .}
      format: otlp
      env:
        CLAUDE_CODE_ENABLE_TELEMETRY: "1"
        OTEL_METRICS_EXPORTER: none
        OTEL_TRACES_EXPORTER: none
        OTEL_LOGS_EXPORTER: otlp
        OTEL_EXPORTER_OTLP_LOGS_PROTOCOL: http/json
        OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: "{{channel_url}}"
        OTEL_LOGS_EXPORT_INTERVAL: "200"
      fields: &otel_fields {call_id: tool_use_id, tool: tool_name}
      rules: &otel_rules
        # Nothing in an MCP tool's error shows that it ran.
        - {when: {event.name: ^tool_result$, error_type: ^McpToolCallError$}, says: [ran]}
        - {unless: {event.name: ^tool_decision$}, says: []}
        - {when: {source: ^hook$, decision: accept}, says: [unasked], by: hook}
        - {when: {source: ^hook$, decision: reject}, says: [refused], by: hook}
        - {when: {source: ^config$, decision: accept}, says: [unasked]}
        - {when: {source: ^config$, decision: reject}, says: [refused]}
        - {when: {frontend: headless, decision: accept}, says: [unasked]}
        # Under -p, a rule in the user's own settings is reported as if it were their answer.
        - {when: {print: ., source: ^user_(permanent|reject)$}, says: []}
        - {when: {source: ^user_temporary$}, says: [asked], answer: approve}
        - {when: {source: ^user_permanent$}, says: [asked], answer: approve_always}
        - {when: {source: ^user_reject$}, says: [asked], answer: reject}
    - witness: otel
      when: {telemetry: *on, logs: otlp, logs_protocol: ^http/}
      unless: {telemetry_in_settings: ., own_tls: .}
      format: otlp
      relay: "{{logs_url}}"
      env: {OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: "{{channel_url}}"}
      fields: *otel_fields
      rules: *otel_rules
    # For a user whose telemetry cannot be shared. Older versions store no decisions.
    - witness: log
      instead_of: otel
      file: "{{folder}}/projects/{{workspace_dashed}}/{*,*/subagents/*}.jsonl"
      fields: {call_id: message.content.0.tool_use_id}
      rules:
        - {when: {message.content.1.tool_use_id: .}, says: []}
        - {when: {toolDenialByPerson: "true"}, says: [asked], answer: reject}
        - when: {permissionDecision.source: ^(config|hook)$, permissionDecision.decision: accept}
          says: [unasked]
        - when: {permissionDecision.source: ^(config|hook)$, permissionDecision.decision: reject}
          says: [refused]
        - {when: {permissionDecision.reasonType: .}, says: []}
        - {when: {permissionDecision.source: ^user_permanent$}, says: [asked], answer: approve_always}
        - {when: {permissionDecision.source: ^user_temporary$}, says: [asked], answer: approve}

