record:
  moved:
    ~/.gemini: GEMINI_CLI_HOME/.gemini
    ~/.gemini/trustedFolders.json: GEMINI_CLI_TRUSTED_FOLDERS_PATH
    /etc/gemini-cli/settings.json: GEMINI_CLI_SYSTEM_SETTINGS_PATH
    /etc/gemini-cli/system-defaults.json: [GEMINI_CLI_SYSTEM_DEFAULTS_PATH, GEMINI_CLI_SYSTEM_SETTINGS_PATH/../system-defaults.json]
  configs:
    user: [~/.gemini/settings.json]
    all:
      - /etc/gemini-cli/system-defaults.json
      - ~/.gemini/settings.json
      - .gemini/settings.json
      - /etc/gemini-cli/settings.json
    folders: [~/.gemini/trustedFolders.json]
    # The nearest file alone is read, and only in a folder that is trusted.
    dotenv:
      - files: &dotenv [.gemini/.env, .env, ~/.gemini/.env, "{{top}}/.env"]
        search: nearest
        when: {trust: &trusted \A(given=(?!false)|asks=false|TRUST_)}
        unless: {no_local_env: &local_off \A(?!false).}
      - files: [.gemini/.env, ~/.gemini/.env, "{{top}}/.env"]
        search: nearest
        when: {trust: *trusted, no_local_env: *local_off}
    unread: [{files: *dotenv, search: nearest, unless: {trust: .}}]
  environment: [{from: dotenv, about: .env}]
  network:
    http_proxy: [HTTPS_PROXY, https_proxy, HTTP_PROXY, http_proxy, ALL_PROXY, all_proxy]
    no_proxy: [NO_PROXY|no_proxy]
    no_proxy_forms: [subdomains, wildcards, ports, spaces, star_for_addresses]
    authorities: [NODE_EXTRA_CA_CERTS]
    verify: NODE_TLS_REJECT_UNAUTHORIZED
  values:
    top: [$GEMINI_CLI_HOME, "={{home}}"]
    restricted: [$GEMINI_RESTRICTED_MODE]
    trust_given: [$GEMINI_CLI_TRUST_WORKSPACE, --skip-trust]
    asks_trust: [user.security.folderTrust.enabled]
    folder_trust: [folders.<folder>]
    # The first of these that decides; nothing if Gemini CLI has yet to ask.
    trust:
      from: ["=restricted={{restricted}} given={{trust_given}} asks={{asks_trust}} {{folder_trust}}"]
      capture: (restricted=true|given=\S+|asks=false|\w*TRUST\w*)
    given_policy: [--policy]
    gate_settings: {from: [all], each: '"(?:exclude|core|allowed|confirmationRequired|sandbox|defaultApprovalMode)":(\[[^]]*|"[^"]*)'}
    settings_variables: {from: ["={{gate_settings}}"], each: '\$\{?(?!HOME\b|PWD\b|PATH\b)(\w+)'}
    no_local_env: [--ignore-env, all.advanced.ignoreLocalEnv]
    unread_network:
      from: [unread]
      capture: '"((?i:(?:https?|all|no)_proxy)|NODE_EXTRA_CA_CERTS|NODE_TLS_\w+)":'
    unread_urls: ["unread.GOOGLE_GEMINI_BASE_URL", "unread.GOOGLE_VERTEX_BASE_URL"]
    url: [$GOOGLE_GEMINI_BASE_URL]
    vertex_url: [$GOOGLE_VERTEX_BASE_URL]
    login_kind: [all.security.auth.selectedType, $GOOGLE_GENAI_USE_VERTEXAI, $GOOGLE_GENAI_USE_GCA]
    login: ["={{login_kind}} {{url}}"]
    container: {from: [$GEMINI_SANDBOX, -s, --sandbox, all.tools.sandbox], capture: '\A(?!0|false)(.+)'}
    print: [-p, --prompt]
    telemetry: [$GEMINI_TELEMETRY_ENABLED, unread.GEMINI_TELEMETRY_ENABLED, all.telemetry.enabled]
    outfile: [$GEMINI_TELEMETRY_OUTFILE, all.telemetry.outfile]
    question_hook: [user.hooks.Notification]
    result_hook: [user.hooks.AfterTool]
    hooks_enabled: [all.hooksConfig.enabled]
  headless: {when: {print: .}}
  refusals:
    - when: {unread_network: .}
      say: >-
        a .env file sets {{unread_network}}, which counts only once you trust this folder. Start
        Gemini CLI here without Gatepost, answer its question, and record again.
  warnings:
    - when: {container: .}
      say: inside Gemini CLI's sandbox container the recorder is out of reach, and will hear nothing.
  routes:
    - about: GOOGLE_GEMINI_BASE_URL
      endpoint: "{{url}}"
      env: {GOOGLE_GEMINI_BASE_URL: "{{base_url}}"}
    # Setting that variable can change the kind of login, and each kind has a host of its own.
    - about: Google's hosts
      unless: {login: '\A(gemini-api-key|gateway|) https?:'}
      hosts:
        - generativelanguage.googleapis.com
        - cloudcode-pa.googleapis.com
        - "*aiplatform.googleapis.com"
        - aiplatform.*.rep.googleapis.com
        - "{{unread_urls}}"
        - "{{vertex_url}}"
  channels:
    # It reports "accept" both for a yes and where it never asked.
    - witness: otel
      unless: {telemetry: '(?i)\A(1|true)\z', outfile: .}
      format: otlp
      env:
        GEMINI_TELEMETRY_ENABLED: "true"
        GEMINI_TELEMETRY_TARGET: local
        GEMINI_TELEMETRY_OTLP_PROTOCOL: http
        GEMINI_TELEMETRY_OTLP_ENDPOINT: "{{channel_url}}"
      fields: {tool: function_name, arguments: function_args}
      rules:
        - {unless: {event.name: ^gemini_cli\.tool_call$}, says: []}
        - {when: {frontend: headless, decision: ^accept$}, says: [unasked]}
        - {when: {frontend: headless}, says: []}
        - {when: {decision: ^auto_accept$}, says: [asked], answer: approve_always}
        - {when: {decision: ^reject$}, says: [asked], answer: reject}
    # It takes hooks only from settings files, so the user has to add these.
    - witness: hook
      when: {question_hook: /channels/hook, result_hook: /channels/hook}
      unless: {hooks_enabled: "false"}
      format: json
      fields: {tool: tool_name, arguments: tool_input}
      rules:
        - {when: {notification_type: ^ToolPermission$}, says: [asked]}
        - {when: {hook_event_name: ^AfterTool$}, says: [unasked, ran]}
