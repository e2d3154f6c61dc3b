record:
  moved:
    ~/.config/opencode: XDG_CONFIG_HOME/opencode
    ~/.cache/opencode: XDG_CACHE_HOME/opencode
  configs:
    config:
      - {files: [~/.config/opencode/config.json, ~/.config/opencode/opencode.json, ~/.config/opencode/opencode.jsonc]}
      - $OPENCODE_CONFIG
      - files: [opencode.json, opencode.jsonc]
        search: repository
        unless: &no_project {no_project: '(?i)\A(1|true)\z'}
      - {files: [.opencode/opencode.json, .opencode/opencode.jsonc], search: repository, unless: *no_project}
      - {files: [~/.opencode/opencode.json, ~/.opencode/opencode.jsonc]}
      - {files: ["{{extra_folder}}/opencode.json", "{{extra_folder}}/opencode.jsonc"]}
      - $OPENCODE_CONFIG_CONTENT
      - {files: [/etc/opencode/opencode.json, /etc/opencode/opencode.jsonc]}
  network:
    http_proxy: [http_proxy, HTTP_PROXY, all_proxy, ALL_PROXY]
    https_proxy: [https_proxy, HTTPS_PROXY, all_proxy, ALL_PROXY]
    ignores_socks: true
    no_proxy: [no_proxy, NO_PROXY]
    no_proxy_forms: [subdomains, wildcards, ports, ranges, spaces, star_in_list, star_for_addresses]
    authorities: [NODE_EXTRA_CA_CERTS, SSL_CERT_FILE]
    verify: NODE_TLS_REJECT_UNAUTHORIZED
  values:
    no_project: [$OPENCODE_DISABLE_PROJECT_CONFIG]
    extra_folder: [$OPENCODE_CONFIG_DIR]
    extra_file: [$OPENCODE_CONFIG]
    permissions: [config.permission]
    agent_permissions: [config.agent.*.permission]
    permission_variables: {from: ["={{permissions}} {{agent_permissions}}"], each: '\{env:(?!HOME\}|PWD\})(\w+)\}'}
    provider: {from: [--model, -m, config.model], capture: '\A([^/]+)/'}
    url: {from: ["config.provider.{{provider}}.options.baseURL"], expand: &variable '\{env:(\w+)\}'}
    urls: {from: [config.provider.*.options.baseURL], expand: *variable}
    apis: {from: [config.provider.*.api], expand: *variable}
    elsewhere: [--attach, +attach]
    run: [+run]
    pure: [--pure, $OPENCODE_PURE]
  headless: {when: {run: .}}
  warnings:
    - when: {elsewhere: .}
      say: the session runs in the server that you attach to. Record that server's command instead.
  routes:
    - about: the provider's baseURL
      when: {provider: .}
      endpoint: "{{url}}"
      path: /v1
      overlays:
        - into: $OPENCODE_CONFIG_CONTENT
          add: {provider: {"{{provider}}": {options: {baseURL: "{{base_url}}"}}}}
    # The model can be changed at any time, to that of another provider.
    - about: the providers' hosts
      hosts:
        - "{{urls}}"
        - "{{apis}}"
        - api.anthropic.com
        - api.openai.com
        - chatgpt.com
        - "*.openai.azure.com"
        - generativelanguage.googleapis.com
        - "*.githubcopilot.com"
        - opencode.ai
        - openrouter.ai
        - api.deepseek.com
        - api.groq.com
        - api.mistral.ai
        - api.x.ai
  channels:
    - witness: plugin
      unless: {pure: .}
      format: json
      script:
        name: plugin.mjs
        text: |
          const questions = new Map();
          const asked = new Set();
          const post = (record) =>
            fetch("{{channel_url}}", { method: "POST", body: JSON.stringify(record) }).catch(() => {});
          export const Gatepost = async () => ({
            event: async ({ event: { type, properties } }) => {
              if (type === "permission.asked") {
                questions.set(properties.id, properties.tool?.callID);
                asked.add(properties.tool?.callID);
              }
              const call = type === "permission.replied" && questions.get(properties.requestID);
              if (call) await post({ call, reply: properties.reply });
              const part = type === "message.part.updated" && properties.part;
              // An error may be the tool's own or another plugin's refusal, so it shows nothing.
              if (part.state?.status !== "completed") return;
              if (part.tool !== "invalid") await post({ call: part.callID, ran: true });
              if (!asked.has(part.callID)) await post({ call: part.callID, unasked: true });
            },
          });
      overlays: [{into: $OPENCODE_CONFIG_CONTENT, add: {plugin: ["file://{{script}}"]}}]
      fields: {call_id: call}
      rules:
        - {when: {frontend: headless, reply: reject}, says: [refused], by: mode}
        - {when: {frontend: headless, reply: .}, says: [unasked], by: mode}
        - {when: {reply: once}, says: [asked], answer: approve}
        - {when: {reply: always}, says: [asked], answer: approve_always}
        - {when: {reply: reject}, says: [asked], answer: reject}
        - {when: {unasked: .}, says: [unasked]}
        - {when: {ran: .}, says: [ran]}
  hints:
    - say: If the provider has a host of its own, name it in the config as its `options.baseURL`.
