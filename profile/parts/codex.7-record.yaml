record:
  moved: {~/.codex: CODEX_HOME}
  configs:
    config:
      - /etc/codex/config.toml
      - ~/.codex/config.toml
      - "~/.codex/{{profile}}.config.toml"
      - --config
      - -c
      - /etc/codex/managed_config.toml
    project: [{files: [.codex/config.toml], search: repository}]
    dotenv: [~/.codex/.env]
  environment:
    - from: dotenv
      about: the .env file in Codex's folder
      except: (?i)\ACODEX_
      overrides: true
      expand: \$(?|\{(\w+)\}|([A-Za-z0-9]+))
  network:
    http_proxy: [HTTP_PROXY|http_proxy, ALL_PROXY|all_proxy]
    https_proxy: [HTTPS_PROXY|https_proxy, ALL_PROXY|all_proxy]
    wss_proxy: [HTTPS_PROXY|https_proxy, HTTP_PROXY|http_proxy, ALL_PROXY|all_proxy]
    no_proxy: [NO_PROXY|no_proxy]
    no_proxy_forms: [subdomains, ranges, star_in_list]
    authorities: [CODEX_CA_CERTIFICATE, SSL_CERT_FILE]
  values:
    folder: [$CODEX_HOME, "={{home}}/.codex"]
    profile: [--profile, -p, config.profile]
    provider: ["config.profiles.{{profile}}.model_provider", config.model_provider, =openai]
    provider_url: ["config.model_providers.{{provider}}.base_url"]
    openai_url: [config.openai_base_url]
    chatgpt_url: [config.chatgpt_base_url]
    plugins: {from: ["*.plugins.<enabled>.<key>"], each: '(.+)@(.+)', as: '\2/\1'}
    root_markers: {from: [config.project_root_markers.*], each: '(?m)^(?!\.git$)(.+)'}
    oss: [--oss]
    oss_provider: [--local-provider, "config.profiles.{{profile}}.oss_provider", config.oss_provider]
    ollama_port: [$CODEX_OSS_PORT, =11434]
    lmstudio_port: [$CODEX_OSS_PORT, =1234]
    ollama_url: [$CODEX_OSS_BASE_URL, "=http://localhost:{{ollama_port}}/v1"]
    lmstudio_url: [$CODEX_OSS_BASE_URL, "=http://localhost:{{lmstudio_port}}/v1"]
    elsewhere: [--remote, --cloud]
    exec: [+exec, +e]
    reviewer: ["config.profiles.{{profile}}.approvals_reviewer", config.approvals_reviewer]
    exporter: [config.otel.exporter]
    metrics: [config.otel.metrics_exporter]
    collector: [config.otel.exporter.otlp-http.endpoint]
    own_tls: [config.otel.exporter.otlp-http.tls]
  headless: {when: {exec: .}}
  after: [-c, --config]
  warnings:
    - when: {elsewhere: .}
      say: with --remote or --cloud the session runs elsewhere, and its model traffic is not recorded.
  routes:
    - about: the provider's base_url
      unless: {provider: ^(openai|ollama|lmstudio)$, oss: .}
      endpoint: "{{provider_url}}"
      path: /v1
      args: [-c, 'model_providers.{{provider}}.base_url={{base_url|json}}']
    - about: Amazon Bedrock
      when: {provider: ^amazon-bedrock}
      hosts: [bedrock-mantle.*.api.aws, bedrock-runtime.*.amazonaws.com]
    - about: Ollama
      when: {provider: ^ollama$}
      unless: {oss: .}
      endpoint: "{{ollama_url}}"
      path: /v1
      env: &local_env {CODEX_OSS_BASE_URL: "{{base_url}}"}
    - about: LM Studio
      when: {provider: ^lmstudio$}
      unless: {oss: .}
      endpoint: "{{lmstudio_url}}"
      path: /v1
      env: *local_env
    - about: Ollama
      when: {oss: ., oss_provider: ^ollama$}
      endpoint: "{{ollama_url}}"
      path: /v1
      env: *local_env
    - about: LM Studio
      when: {oss: ., oss_provider: ^lmstudio$}
      endpoint: "{{lmstudio_url}}"
      path: /v1
      env: *local_env
    # With no provider named, Codex looks for both and may ask.
    - about: Ollama and LM Studio
      when: {oss: .}
      unless: {oss_provider: .}
      hosts: ["{{ollama_url}}", "{{lmstudio_url}}"]
    - about: openai_base_url
      when: {provider: ^openai$}
      unless: {oss: .}
      endpoint: "{{openai_url}}"
      keep: (?i)(openai|chatgpt)\.com\z
      path: /v1
      args: [-c, 'openai_base_url={{base_url|json}}']
    # The host depends on the kind of login, which is no business of Gatepost's.
    - about: OpenAI's hosts
      when: {provider: ^openai$}
      unless: {openai_url: ., oss: .}
      hosts: &openai_hosts
        - "!ab.chatgpt.com" # metrics
        - api.openai.com
        - "*.api.openai.com"
        - chat.openai.com
        - chatgpt.com
        - "*.chatgpt.com"
        - chatgpt-staging.com
        - "*.chatgpt-staging.com"
        - "{{chatgpt_url}}"
    - about: OpenAI's hosts, for a provider with no base_url
      unless: {provider: ^(openai|ollama|lmstudio|amazon-bedrock.*)$, provider_url: ., oss: .}
      hosts: *openai_hosts
  channels:
    - witness: otel
      when: {exporter: ^(none)?$}
      format: otlp
      args: [-c, 'otel.exporter={otlp-http={endpoint={{channel_url|json}},protocol="json"}}']
      # With an exporter on, Codex asks what each turn cost.
      causes:
        paths: /analytics/codex/turn-costs\z|/usage/thread-estimates/query\z
        unless: {metrics: otlp}
      fields: &otel_fields {call_id: call_id}
      rules: &otel_rules
        # These tools meet no gate, so only their results are reported.
        - when:
            event.name: ^codex\.tool_result$
            tool_name: (write_stdin|update_plan|list_agent(_model)?s|(spawn|wait|close|resume)_agent|send_(input|message))$
          says: [unasked]
        - {unless: {event.name: ^codex\.tool_decision$}, says: []}
        # In code mode, the calls that a script makes have ids that the model never sees.
        - {when: {call_id: ^exec-, source: ^Config$, decision: ^approved}, says: [unasked, ran], inside: ^exec$}
        - {when: {call_id: ^exec-, source: ^Config$, decision: ^denied}, says: [refused], inside: ^exec$}
        - {when: {call_id: ^exec-, source: Reviewer$, decision: ^approved}, says: [unasked, ran], by: reviewer, inside: ^exec$}
        - {when: {call_id: ^exec-, source: Reviewer$, decision: ^denied}, says: [refused], by: reviewer, inside: ^exec$}
        - {when: {call_id: ^exec-, frontend: headless}, says: [refused], by: mode, inside: ^exec$}
        - {when: {call_id: ^exec-, decision: ^approved$}, says: [asked], answer: approve, inside: ^exec$}
        - {when: {call_id: ^exec-, decision: ^approved_}, says: [asked], answer: approve_always, inside: ^exec$}
        - {when: {call_id: ^exec-, decision: ^(denied|abort)}, says: [asked], answer: reject, inside: ^exec$}
        - {when: {source: ^Config$, decision: ^approved}, says: [unasked]}
        - {when: {source: ^Config$, decision: ^denied}, says: [refused]}
        - {when: {source: ^AutomatedReviewer$, decision: ^approved}, says: [unasked], by: reviewer}
        - {when: {source: ^AutomatedReviewer$, decision: ^denied}, says: [refused], by: reviewer}
        - {when: {frontend: headless, decision: ^denied}, says: [refused], by: mode}
        - {when: {source: ^User$, decision: ^approved$}, says: [asked], answer: approve}
        - {when: {source: ^User$, decision: ^approved_}, says: [asked], answer: approve_always}
        - {when: {source: ^User$, decision: ^(denied|abort)}, says: [asked], answer: reject}
    - witness: otel
      unless: {own_tls: .}
      format: otlp
      relay: "{{collector}}"
      args: [-c, 'otel.exporter.otlp-http.endpoint={{channel_url|json}}']
      fields: *otel_fields
      rules: *otel_rules
    # Saying no in the terminal ends the turn, and telemetry reports no decision.
    - witness: log
      beside: otel
      unless: {reviewer: ^(auto_review|guardian), exec: .}
      file: "{{folder}}/sessions/*/*/*/rollout-*.jsonl"
      fields: {call_id: payload.call_id}
      rules:
        - when: {payload.type: ^function_call_output$, payload.output: &aborted '\A(Wall time.*\n)?aborted by user'}
          only: ^(exec_command|shell_command)$
          says: [interrupted]
        - when: {payload.type: ^custom_tool_call_output$, payload.output: *aborted}
          input: 'tools\.(exec_command|apply_patch)\(|\A\*\*\* Begin Patch'
          says: [interrupted]
        - when: {payload.item.id: ^exec-, payload.item.status: ^declined$}
          inside: ^exec$
          says: [asked]
          answer: reject
