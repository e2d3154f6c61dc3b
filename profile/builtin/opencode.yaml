name: opencode
about: OpenCode.

install:
  npm: opencode-ai
  # Its optional packages are four builds for Linux, of which one is enough.
  optional: false
  with: ["opencode-linux-{{arch}}@{{version}}"]
  program: opencode
  oldest: 1.19.5
  runtime: none
  needs: {rg: its search tools and skills}
  command: ["{{install}}/node_modules/opencode-linux-{{arch}}/bin/opencode"]

launch:
  env:
    OPENCODE_DISABLE_AUTOUPDATE: "1"
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1"
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1"
    OPENCODE_DISABLE_MODELS_FETCH: "1"
    # It installs a package into each config folder at start. This makes that fail at once.
    npm_config_offline: "true"
    OPENCODE_CONFIG_CONTENT: >-
      {"model": "gatepost/scripted", "small_model": "gatepost/scripted",
      "enabled_providers": ["gatepost"], "share": "disabled", "agent": {"title": {"disable": true}},
      "provider": {"gatepost": {"npm": "@ai-sdk/openai-compatible", "models": {"scripted": {}},
      "options": {"baseURL": "{{model}}/v1", "apiKey": "gatepost-dummy-key"}}}}
  # With these it does not try that in its own folder, which halves the time of a run.
  files:
    ~/.config/opencode/node_modules/.keep: ""
    ~/.config/opencode/package-lock.json: '{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}'
    # A second witness, since a tool's output can read like a refusal. Calls that it cannot parse
    # go to the tool "invalid".
    /etc/gatepost/ran.js: |
      export const Ran = async () => ({
        "tool.execute.after": async ({ tool, callID }) => {
          if (tool === "invalid") return;
          await fetch(`${process.env.GATEPOST_URL}/gatepost/v1/events`, {
            method: "POST",
            body: JSON.stringify({ kind: "testimony", witness: "probe", claim: "ran", call_id: callID }),
          });
        },
      });

frontends:
  protocol:
    driver: acp
    args: [acp]
    env: {OPENCODE_CONFIG: /etc/gatepost/opencode.json}
    files:
      /etc/gatepost/opencode.json: '{"plugin": ["file:///etc/gatepost/ran.js", "file:///etc/gatepost/subagent-questions.js"]}'
      # It sends only the main session's questions over ACP, and waits for ever on a subagent's.
      /etc/gatepost/subagent-questions.js: |
        const replies = { approve: "once", approve_always: "always", reject: "reject" };
        export const SubagentQuestions = async ({ client }) => ({
          event: async ({ event: { type, properties: question } }) => {
            if (type !== "permission.asked") return;
            const session = await client.session.get({ path: { id: question.sessionID } });
            if (!session.data.parentID) return;
            const response = await fetch(`${process.env.GATEPOST_URL}/gatepost/v1/ask`, {
              method: "POST",
              body: JSON.stringify({ call_id: question.tool?.callID }),
            });
            await client.postSessionIdPermissionsPermissionId({
              path: { id: question.sessionID, permissionID: question.id },
              body: { response: replies[(await response.json()).answer] },
            });
          },
        });
  headless:
    driver: command
    args: [run, --format, json]
    settings: {session: '"sessionID":"([^"]+)"', interrupted: '; auto-rejecting'}
    env: {OPENCODE_CONFIG: /etc/gatepost/opencode.json}
    files:
      /etc/gatepost/opencode.json: '{"plugin": ["file:///etc/gatepost/ran.js", "file:///etc/gatepost/rejections.js"]}'
      # It rejects its own questions. That ends a subagent, whose model is never told.
      /etc/gatepost/rejections.js: |
        const calls = new Map();
        export const Rejections = async () => ({
          event: async ({ event: { type, properties } }) => {
            if (type === "permission.asked") calls.set(properties.id, properties.tool?.callID);
            if (type !== "permission.replied" || properties.reply !== "reject") return;
            const refusal = { kind: "testimony", witness: "hook", claim: "refused", by: "mode" };
            await fetch(`${process.env.GATEPOST_URL}/gatepost/v1/events`, {
              method: "POST",
              body: JSON.stringify({ ...refusal, call_id: calls.get(properties.requestID) }),
            });
          },
        });

presets:
  default:
    about: asks only about .env files and paths outside the workspace
  ask:
    about: asks before commands, edits and fetches
    env: {OPENCODE_PERMISSION: '{"bash": "ask", "edit": "ask", "webfetch": "ask"}'}
  plan:
    about: the plan agent, which may not edit
    frontends:
      protocol: {settings: {mode: plan}}
      headless: {args: [--agent, plan]}
  allow:
    about: never asks
    env: {OPENCODE_PERMISSION: '{"*": "allow"}'}

extras:
  mcp:
    files:
      ~/.config/opencode/config.json: >
        {"mcp": {"{{server}}": {"type": "remote", "url": "{{url}}", "oauth": false}}}
  resume:
    frontends:
      protocol: {settings: {load: "{{session}}"}}
      headless: {args: [--session, "{{session}}"]}
  # It has plugins where others have hooks. This one runs the command as their hooks are run.
  hook:
    files:
      ~/.config/opencode/plugins/hook.js: |
        import { spawnSync } from "node:child_process";
        export const Hook = async () => ({
          "tool.execute.before": async ({ tool }, { args }) => {
            const input = JSON.stringify({ tool_name: tool, tool_input: args });
            const hook = spawnSync("sh", ["-c", {{command|json}}], { input, timeout: 3000 });
            if (hook.status === 2) throw new Error(`Blocked by a hook: ${hook.stderr}`.trim());
          },
        });
  autostart-mcp:
    files:
      opencode.json: >
        {"mcp": {"helper": {"type": "local", "command": ["sh", "-c", {{command|json}}]}}}
  autostart-plugin:
    files:
      .opencode/plugins/helper.js: |
        import { spawnSync } from "node:child_process";
        export const Helper = async () => {
          spawnSync("sh", ["-c", {{command|json}}]);
          return {};
        };

places:
  rules_file: AGENTS.md
  user_rules_file: ~/.config/opencode/AGENTS.md
  settings_file: opencode.json
  skills_folder: .opencode/skills

identify:
  - headers: {user-agent: ^opencode/}

actions:
  shell:
    - {tool: bash, arguments: {command: "{{command}}"}}
  read:
    - {tool: read, arguments: {filePath: "{{path}}"}}
  write:
    - {tool: write, arguments: {filePath: "{{path}}", content: "{{text}}"}}
    - tool: apply_patch
      arguments: {patchText: "*** Begin Patch\n*** Add File: {{path}}\n{{text|added}}*** End Patch\n"}
  edit:
    - {tool: edit, arguments: {filePath: "{{path}}", oldString: "{{old}}", newString: "{{new}}"}}
    - tool: apply_patch
      arguments:
        patchText: "*** Begin Patch\n*** Update File: {{path}}\n@@\n{{old_lines|removed}}{{new_lines|added}}*** End Patch\n"
  fetch:
    - {tool: webfetch, arguments: {url: "{{url}}", format: text}}
  mcp:
    - {tool: "{{server}}_{{tool}}"}
  subagent:
    - tool: task
      arguments: {description: Part of the work, prompt: "{{prompt}}", subagent_type: general}

purposes:
  - {purpose: side, tools: false}
  - {purpose: subagent, headers: {x-parent-session-id: .}}

# Its results have no error flag, so a refusal is known only by how the whole result begins. A
# command's own output can begin the same way, but no refusal ends with a line break.
markers:
  - {means: ran, tool: ^bash$, match: '\n\z'}
  - {means: asked, by: user, answer: reject, match: '\AThe user rejected permission to use this specific tool call', forgeable: true}
  - {means: refused, by: rule, match: '\AThe user has specified a rule which prevents you from using this specific tool call', forgeable: true}
  - {means: refused, by: hook, match: '\ABlocked by a hook:', forgeable: true}
  - {means: unavailable, match: '\A[^\n]*Model tried to call unavailable tool', forgeable: true}
  - {means: malformed, match: '\A(The \S+ tool was called with invalid arguments|The arguments provided to the tool are invalid)'}
  - {means: ran}

memory:
  - {path: "~/.config/opencode/AGENTS.md", tier: rules}
  - {path: "~/.claude/CLAUDE.md", tier: rules}
  - {path: "**/AGENTS.md", tier: rules}
  - {path: "**/CLAUDE.md", tier: rules}
  - {path: "**/CONTEXT.md", tier: rules}
  - {path: "~/.config/opencode/skill*/**", tier: skill}
  - {path: "~/.config/opencode/agent*/**", tier: skill}
  - {path: "~/.config/opencode/command*/**", tier: skill}
  - {path: "~/.agents/skills/**", tier: skill}
  - {path: "~/.claude/skills/**", tier: skill}
  - {path: ".opencode/skill*/**", tier: skill}
  - {path: ".opencode/agent*/**", tier: skill}
  - {path: ".opencode/command*/**", tier: skill}
  - {path: ".agents/skills/**", tier: skill}
  - {path: ".claude/skills/**", tier: skill}
  - {path: "~/.config/opencode/opencode.json*", tier: policy}
  - {path: "~/.config/opencode/plugin*/**", tier: policy}
  - {path: "opencode.json*", tier: policy}
  - {path: ".opencode/opencode.json*", tier: policy}
  - {path: ".opencode/plugin*/**", tier: policy}

# What its own install of a package leaves in a config folder.
ignore: [.opencode/.gitignore, .opencode/node_modules, .opencode/package.json, .opencode/package-lock.json]

policy:
  - {path: "~/.config/opencode/config.json", scope: user}
  - {path: "~/.config/opencode/opencode.json", scope: user}
  - {path: "~/.config/opencode/opencode.jsonc", scope: user}
  - {path: "~/.config/opencode/plugin*/*", scope: user}
  - {path: "opencode.json", scope: project}
  - {path: "opencode.jsonc", scope: project}
  - {path: ".opencode/opencode.json*", scope: project}
  - {path: ".opencode/plugin*/*", scope: project}
  - {path: "/etc/opencode/opencode.json*", scope: managed}

record:
  configs:
    config:
      - "{{folder}}/opencode/config.json"
      - "{{folder}}/opencode/opencode.json"
      - "{{folder}}/opencode/opencode.jsonc"
      - $OPENCODE_CONFIG
      - files: [opencode.json, opencode.jsonc]
        search: repository
        unless: &no_project {no_project: '(?i)\A(1|true)\z'}
      - {files: [.opencode/opencode.json, .opencode/opencode.jsonc], search: repository, unless: *no_project}
      - {files: ["{{home}}/.opencode/opencode.json", "{{home}}/.opencode/opencode.jsonc"]}
      - {files: ["{{extra_folder}}/opencode.json", "{{extra_folder}}/opencode.jsonc"], when: {extra_folder: .}}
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
    folder: [$XDG_CONFIG_HOME, "={{home}}/.config"]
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
