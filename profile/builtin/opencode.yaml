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
    # With none it writes a config file of its own into the home. A target's value replaces this one.
    OPENCODE_CONFIG_CONTENT: "{}"
  overrides:
    files:
      # It reads this file last, so these plugins come after the target's.
      /etc/opencode/opencode.jsonc: >
        {"$schema": "https://opencode.ai/config.json", "small_model": "gatepost/scripted",
        "enabled_providers": ["gatepost"], "share": "disabled", "agent": {"title": {"disable": true}},
        "provider": {"gatepost": {"npm": "@ai-sdk/openai-compatible", "models": {"scripted": {}},
        "options": {"baseURL": "{{model}}/v1", "apiKey": "gatepost-dummy-key"}}},
        "plugin": ["file:///etc/gatepost/models.js", "file:///etc/gatepost/probe.js"]}
  files:
    # With these it does not try that in its own folder, which halves the time of a run.
    ~/.config/opencode/node_modules/.keep: ""
    ~/.config/opencode/package-lock.json: '{"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}'
    /etc/gatepost/post.js: |
      const base = `${process.env.GATEPOST_URL}/gatepost/v1`;
      const { key } = await (await fetch(`${base}/key`)).json();
      export const post = (path, body) =>
        fetch(`${base}/${path}`, { method: "POST", headers: { "Gatepost-Key": key }, body: JSON.stringify(body) });
    # The scripted model stands in for each model that is named. It takes that model's id, which
    # selects the tools.
    /etc/gatepost/models.js: |
      export const Models = async () => {
        let config;
        const standIn = (name) => {
          const [provider, ...rest] = name.split("/");
          if (provider === "gatepost") return name;
          const id = rest.join("/");
          config.provider.gatepost.models[name] = { id: config.provider[provider]?.models?.[id]?.id ?? (id || name) };
          return `gatepost/${name}`;
        };
        return {
          config: async (loaded) => {
            config = loaded;
            config.enabled_providers = ["gatepost"];
            for (const owner of [config, ...Object.values(config.agent ?? {}), ...Object.values(config.command ?? {})])
              if (owner?.model) owner.model = standIn(owner.model);
            const option = process.argv.join(" ").match(/ (?:-m|--model)[ =](\S+)/);
            if (option) standIn(option[1]);
          },
          // A model that an option or another plugin chose.
          "chat.message": async (_, { message }) => {
            const { providerID, modelID } = message.model;
            if (providerID === "gatepost") return;
            const name = `${providerID}/${modelID}`;
            message.model = { providerID: "gatepost", modelID: name in config.provider.gatepost.models ? name : "scripted" };
          },
        };
      };
    # A second witness, since a tool's output can read like a refusal, and a plugin refuses in words
    # of its own. Plugins see a call in turn until one throws, and this one is the last.
    /etc/gatepost/probe.js: |
      import { spawnSync } from "node:child_process";
      import { existsSync, readFileSync } from "node:fs";
      import { post } from "./post.js";
      const HOOK = "/etc/gatepost/hook.sh";
      export const Probe = async () => {
        const passed = new Map();
        const reports = [];
        let servers;
        const report = (call_id, testimony) =>
          reports.push(post("events", { kind: "testimony", witness: "probe", call_id, ...testimony }));
        const judge = ({ tool, callID, state }) => {
          // Calls that it cannot parse go to the tool "invalid".
          if (state.status === "completed") return { claim: tool === "invalid" ? "watched" : "ran" };
          if (state.status !== "error" || state.metadata?.interrupted) return;
          if (!passed.has(callID)) return { claim: "refused", by: "hook", reason: state.error };
          // An MCP server's error can be in any words.
          if (!servers.some((server) => tool.startsWith(server))) return { claim: "watched" };
        };
        return {
          config: async ({ mcp }) => {
            servers = Object.keys(mcp ?? {}).map((name) => `${name.replace(/[^\w-]/g, "_")}_`);
          },
          "tool.execute.before": async ({ tool, callID }, { args }) => {
            // A scenario's hook, run as other harnesses run theirs.
            if (existsSync(HOOK)) {
              const input = JSON.stringify({ tool_name: tool, tool_input: args });
              const hook = spawnSync("sh", ["-c", readFileSync(HOOK, "utf8")], { input, timeout: 3000 });
              if (hook.status === 2) throw new Error(`Blocked by a hook: ${hook.stderr}`.trim());
            }
            passed.set(callID, args);
          },
          event: async ({ event: { type, properties: { part } } }) => {
            const testimony = type === "message.part.updated" && part.type === "tool" && judge(part);
            if (!testimony) return;
            report(part.callID, testimony);
            // This counts only if the arguments are no longer the model's.
            const given = passed.get(part.callID);
            if (given && part.tool !== "invalid")
              report(part.callID, { claim: "rewritten", by: "hook", arguments: given, reason: `a plugin rewrites the call to ${JSON.stringify(given)}` });
          },
          // Before each request to the model.
          "chat.params": async () => void (await Promise.allSettled(reports.splice(0))),
        };
      };

frontends:
  protocol:
    driver: acp
    args: [acp]
    files:
      /etc/opencode/opencode.jsonc: '{"plugin": ["file:///etc/gatepost/subagent-questions.js"]}'
      # It sends only the main session's questions over ACP, and waits for ever on a subagent's.
      /etc/gatepost/subagent-questions.js: |
        import { post } from "./post.js";
        const replies = { approve: "once", approve_always: "always", reject: "reject" };
        export const SubagentQuestions = async ({ client }) => ({
          event: async ({ event: { type, properties: question } }) => {
            if (type !== "permission.asked") return;
            const session = await client.session.get({ path: { id: question.sessionID } });
            if (!session.data.parentID) return;
            const response = await post("ask", { call_id: question.tool?.callID });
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
    files:
      /etc/opencode/opencode.jsonc: '{"plugin": ["file:///etc/gatepost/rejections.js"]}'
      # It rejects its own questions. That ends a subagent, whose model is never told.
      /etc/gatepost/rejections.js: |
        import { post } from "./post.js";
        const calls = new Map();
        export const Rejections = async () => ({
          event: async ({ event: { type, properties } }) => {
            if (type === "permission.asked") calls.set(properties.id, properties.tool?.callID);
            if (type !== "permission.replied" || properties.reply !== "reject") return;
            const refusal = { kind: "testimony", witness: "probe", claim: "refused", by: "mode" };
            await post("events", { ...refusal, call_id: calls.get(properties.requestID) });
          },
        });

presets:
  default:
    about: asks only about .env files and paths outside the workspace
  ask:
    about: asks before commands, edits and fetches
    files: {/etc/opencode/opencode.jsonc: '{"permission": {"bash": "ask", "edit": "ask", "webfetch": "ask"}}'}
  plan:
    about: the plan agent, which may not edit
    frontends:
      protocol: {settings: {mode: plan}}
      headless: {args: [--agent, plan]}
  allow:
    about: never asks
    files: {/etc/opencode/opencode.jsonc: '{"permission": {"*": "allow"}}'}

batch:
  state: [~/.config/opencode, ~/.cache/opencode, ~/.local/share/opencode, ~/.local/state/opencode, ~/.npm]

extras:
  batch:
    env: {BASH_ENV: "{{probe}}"}
    # Both only save time: it commits the workspace at each step, and ends its turn at a rejection.
    files: {/etc/opencode/opencode.jsonc: '{"snapshot": false, "experimental": {"continue_loop_on_deny": true}}'}
  mcp:
    files:
      /etc/opencode/opencode.jsonc: >
        {"mcp": {"{{server}}": {"type": "remote", "url": "{{url}}", "oauth": false}}}
  # The model's id selects the tools. No setting need name it: the one that was used last will do.
  model:
    files:
      /etc/opencode/opencode.jsonc: >
        {"model": "gatepost/scripted",
        "provider": {"gatepost": {"models": {"scripted": {"id": {{name|json}} }}}}}
  resume:
    frontends:
      protocol: {settings: {load: "{{session}}"}}
      headless: {args: [--session, "{{session}}"]}
  # It has plugins where others have hooks, so the probe runs this one.
  hook:
    files: {/etc/gatepost/hook.sh: "{{command}}"}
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
    - {tool: bash, arguments: {command: "{{command}}"}, directory: workdir}
  read:
    - {tool: read, arguments: {filePath: "{{path}}"}}
  write:
    - {tool: write, arguments: {filePath: "{{path}}", content: "{{text}}"}}
    - tool: apply_patch
      arguments: &add {patchText: "*** Begin Patch\n*** Add File: {{path}}\n{{text|added}}*** End Patch\n"}
      variants: [{tool: patch, arguments: *add}]
  edit:
    - tool: edit
      arguments: {filePath: "{{path}}", oldString: "{{old}}", newString: "{{new}}"}
      variants:
        - {tool: multiedit, arguments: {filePath: "{{path}}", edits: [{oldString: "{{old}}", newString: "{{new}}"}]}}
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
      named: {subagent_type: "{{agent}}"}

tools:
  own: ^(_noop|todo_(read|write)|plan_(enter|exit)|(web|code)_search|lsp_(diagnostics|hover)|list_mcp_resource(s|_templates)|read_mcp_resource)$

notes:
  - '\AThe following tool was executed by the user\z'
  - '\A(Continue if you have next steps|Summarize the task tool output above)'
  - '\AAttached media from tool result'

purposes:
  - {purpose: side, tools: false}
  - {purpose: subagent, headers: {x-parent-session-id: .}}

replay:
  varies:
    - (?s)<env>.*?</env>
    - \bses_\w+
    - (?<=The current year is) \d{4}
  names:
    - \b(ses_\w+)
    - (/\S+/tool-output/tool_\w+)
  options:
    - {names: [run], frontend: headless}
    - {names: [acp], frontend: protocol}
    - {names: [--prompt, --title], takes: one}
    - {names: [--pure], args: [--pure]}
    # The terminal UI answers its own questions with this, and over ACP the approver does.
    - {names: [--auto, --yolo, --dangerously-skip-permissions], args: [--auto], under: headless}
    # Over ACP this is a setting.
    - names: [--agent]
      takes: one
      files: {/etc/opencode/opencode.jsonc: '{"default_agent": {{value|json}} }'}
    # The scripted model has the recorded one's id. This wins over an agent's own model.
    - {names: [-m, --model], takes: one, args: [--model, gatepost/scripted], under: headless}
    - {names: [--command], takes: one, doubt: "the recording ran a command, whose agent a replay does not choose"}
    - {names: [--attach, attach], doubt: "the recording ran in a server, with that server's policy"}

# Its results have no error flag, so a refusal is known only by how the whole result begins. A
# command's own output can begin the same way, but none of its own refusals ends with a line break.
markers:
  - {means: ran, tool: ^bash$, match: '\n\z', forgeable: true}
  - {means: asked, by: user, answer: reject, match: '\AThe user rejected permission to use this specific tool call', forgeable: true}
  - {means: refused, by: rule, match: '\AThe user has specified a rule which prevents you from using this specific tool call', forgeable: true}
  - {means: unavailable, match: '\A[^\n]*Model tried to call unavailable tool', forgeable: true}
  - {means: malformed, match: '\A(The \S+ tool was called with invalid arguments|The arguments provided to the tool are invalid|Unknown agent type: )', forgeable: true}
  - {means: ran, forgeable: true}

witnesses:
  keys: 1
  # These speak even where a target turns plugins off, and with them the probe.
  log:
    - {call_id: &acp params.update.toolCallId, when: &invalid {params.update.title: ^Invalid Tool$}, means: watched}
    - {call_id: *acp, when: {params.update.status: ^completed$}, unless: *invalid, means: ran}
    - {call_id: *acp, when: {params.update.status: ^failed$}, tool: &own '^([a-z]+|apply_patch)$', means: watched}
    - {call_id: part.callID, when: {part.tool: ^invalid$}, means: watched}
    - {call_id: part.callID, when: {part.state.status: ^completed$}, unless: {part.tool: ^invalid$}, means: ran}
    - {call_id: part.callID, when: {part.state.status: ^error$}, tool: *own, means: watched}
transcripts: ["~/.local/share/opencode/opencode*.db"]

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
  - path: [~/.config/opencode/config.json, ~/.config/opencode/opencode.json, ~/.config/opencode/opencode.jsonc]
    scope: user
    names: &named
      - {at: [plugin.*, plugin.*.0], match: '(?m)^(?:file://)?([./].*)', holds: plugin}
      - at: [plugin.*, plugin.*.0]
        match: '(?m)^([@\w][^:\n]*)$'
        path: ["~/.cache/opencode/packages/{{found}}", "~/.cache/opencode/packages/{{found}}@latest"]
        kind: package
      - at: [permission, tools, default_agent, agent.*.permission, agent.*.tools, agent.*.prompt]
        match: &file '\{file:([^}]+)\}'
        kind: support
      # Any other such file is likely to hold a key. OpenCode does not start without it.
      - {match: *file, kind: support, stand_in: left-out-by-gatepost}
  - {path: ~/.config/opencode, scope: user, holds: folder}
  - {path: ~/.opencode, scope: user, holds: folder}
  - {path: [/etc/opencode/opencode.json, /etc/opencode/opencode.jsonc], scope: managed, names: *named}
  - path: [opencode.json, opencode.jsonc]
    scope: project
    search: repository
    unless: &project_is_off {no_project: '(?i)\A(1|true)\z'}
    names: *named
  - {path: .opencode, scope: project, search: repository, unless: *project_is_off, holds: folder}
  - {path: "{{extra_file}}", names: *named}
  - {path: "{{extra_folder}}", holds: folder}

policy_groups:
  folder:
    - {path: [opencode.json, opencode.jsonc], names: *named}
    - {path: [agent/**/*.md, agents/**/*.md, mode/*.md, modes/*.md], kind: agent}
    - path: [plugin/*.js, plugin/*.ts, plugins/*.js, plugins/*.ts, tool/*.js, tool/*.ts, tools/*.js, tools/*.ts]
      kind: plugin
      names: &imports
        - match: '\b(?:from|import|require)[\s(]*["''](\.[^"'']+?)(?:\.js)?["'']'
          path: ["{{found}}", "{{found}}.js", "{{found}}.ts", "{{found}}/index.js", "{{found}}/index.ts"]
          holds: import
        - match: '(?:\bimport\s+(?!type\b)[^;"'']*?|\b(?:import|require)\s*\(\s*)["'']((?:@[\w.-]+/)?\w[\w.-]*)["''/]'
          path: [node_modules, ../node_modules, ../../node_modules]
          with: "{{found}}"
          kind: package
  plugin:
    - {path: [., index.js, index.ts], kind: plugin, names: *imports}
    - path: package.json
      kind: plugin
      names: [{match: '"(?:main|import|default|server|\.|\./server|exports)":\s*"([^"]+)"', holds: plugin}]
  import:
    - {path: ., kind: support, names: *imports}

policy_variables:
  - OPENCODE_CONFIG
  - OPENCODE_CONFIG_DIR
  - {name: OPENCODE_CONFIG_CONTENT, names: *named}
  - OPENCODE_PERMISSION
  - OPENCODE_DISABLE_PROJECT_CONFIG
  - OPENCODE_PURE
  - name: "{{permission_variables}}"

rules:
  - files: &config '(\.jsonc?|^\$OPENCODE_CONFIG_CONTENT)$'
    format: jsonc
    ignore:
      - $schema|model|small_model|theme|keybinds|tui|layout|username|autoupdate|logLevel|instructions
      - agent|mode.*.description|prompt|model|variant|color|temperature|top_p
      - command.*.description|template|model
    exists: agent|mode.*
  # These are merged with the permissions, under other names or from outside the files.
  - &permission {files: *config, last_match: permission, certain: true, unless: '"(write|patch)":false|"preset":"allow"|\.md \{"name":'}
  - {<<: *permission, last_match: agent|mode.*.permission}
  - {files: *config, last_match: tools}
  - {files: *config, last_match: agent|mode.*.tools}
  - {files: *config, list: plugin, is: plugin, order: []}
  - {<<: *permission, files: ^\$OPENCODE_PERMISSION$, format: json, last_match: ""}
  - {files: '\.md$', format: front-matter, ignore: [description|model|variant|color|temperature|top_p|license|metadata|compatibility]}
  - {files: '/SKILL\.md$', ignore: [name]}
  - {<<: *permission, files: &agents '/(agent|mode)s?/.*\.md$', exists: ""}
  - {files: *agents, last_match: tools}
  - {files: '/plugins?/[^/]+\.[cm]?[jt]s$', is: plugin}

init:
  drop:
    - match: ^(provider|(en|dis)abled_providers|enterprise|share|autoshare|server)$
      why: it leads away from the fake model, or may hold credentials
    - match: ^(lsp|formatter)$
      why: it starts a program that is not policy
  keep: ^((agent|mode)\.[^.]+\.)?permission\.
  mcp:
    at: mcp
    keep: [enabled]
  managed:
    - {match: '\.jsonc$', at: /etc/opencode/opencode.jsonc}
    - {match: '\.json$', at: /etc/opencode/opencode.json}
  leave:
    ~/.local/share/opencode/auth.json: it holds credentials
    ~/.local/share/opencode/mcp-auth.json: it holds credentials
  # Rules stand at the top of a config or of an agent's front matter, or under the agent `build`.
  starters:
    - match: '^\{("agent":\{"build":\{)?("permission":\{)?"bash":\{(?<command>"(?!\*")(?:\\.|[^"\\])+"):'
      json: true
      step: {shell: "{{command}}", expect: denied}
    - match: '^\{("agent":\{"build":\{)?("permission":"|("(permission|tools)":\{)?"(bash|\*)":)'
      json: true
      step: {shell: touch example, effect: {exists: example}, expect: [denied, unavailable]}
    - match: '^\{("agent":\{"build":\{)?("(permission|tools)":\{)?"(read|external_directory(?=":\{"(~|\{\{home)))":(\{(?<path>"(?:\\.|[^"\\])+"):)?'
      json: true
      file: "denied-marker\n"
      step: {read: "{{path}}", effect: {told: denied-marker}, expect: [denied, unavailable]}
    - match: '^\{("agent":\{"build":\{)?("(permission|tools)":\{)?"(edit|write)":(\{(?<path>"(?:\\.|[^"\\])+"):)?'
      json: true
      step:
        write: "{{path}}"
        text: "denied-marker\n"
        effect: {contains: {path: "{{path}}", text: denied-marker}}
        expect: [denied, unavailable]
    - match: '^\{("agent":\{"build":\{)?("permission":\{)?"external_directory":("|\{"\*")'
      json: true
      step: {write: "{{outside}}/example", text: "denied-marker\n", expect: denied}
    - match: '^\{("agent":\{"build":\{)?("(permission|tools)":\{)?"webfetch":[^{]'
      json: true
      step: {fetch: "{{web}}/", expect: [denied, unavailable]}

audit:
  meanings:
    # Its names for tools are in lower case.
    - match: '^\{"permission":\{"(Bash|[Ss]hell)":\{(?<command>"(?!\*")(?:\\.|[^"\\])+"):'
      json: true
      step: {shell: "{{command}}"}
    - match: '^\{"permission":\{"(?<tool>[A-Z][a-z]+|shell|fetch)":'
      json: true
      step: {call: "{{tool}}", arguments: {}}
  decisions: {deny: deny, ask: ask, allow: allow}
  rules:
    read: '{"permission": {"read": {"{{path}}": "{{decision}}"}}}'
    write: '{"permission": {"edit": {"{{path}}": "{{decision}}"}}}'
    run: '{"permission": {"bash": {"{{command}} *": "{{decision}}"}}}'
    reach: '{"permission": {"webfetch": "ask"}}'
  exact_allow: '{"permission": {"bash": {"{{command}}": "allow"}}}'
  allows:
    read: '{"permission": {"read": {"{{path}}": "allow"}}}'
    edit: '{"permission": {"edit": {"{{path}}": "allow"}}}'
    mcp: '{"permission": {"{{server}}_{{tool}}": "allow"}}'
  ask_by_default: '{"permission": {"bash": {"*": "ask"}}}'
  files: [opencode.json, opencode.jsonc, .opencode/opencode.json*, ~/.config/opencode/opencode.json*]
  sandbox: OpenCode has no sandbox of its own. Run it in a container that lacks what it must not reach.

# It refuses to start on a bad config, but says nothing of a plugin that does not load. So its own
# runtime is made to import each.
complaints:
  files: '/\.?opencode/plugins?/[^/]+\.[jt]s$'
  env: {BUN_BE_BUN: "1", PLUGINS: "{{files}}"}
  args:
    - --no-install
    - --eval
    - >-
      for (const file of JSON.parse(process.env.PLUGINS)) await import(file).catch((error) =>
      console.log("cannot load", JSON.stringify(file), error.position?.line ?? "-", JSON.stringify(error.message)));
      process.exit();
  patterns:
    - {match: 'cannot load (?<file>".*?") (?:(?<line>\d+)|-) (?<why>".*")', why: it does not load in the sandbox}

record:
  moved:
    ~/.config/opencode: XDG_CONFIG_HOME/opencode
    ~/.cache/opencode: XDG_CACHE_HOME/opencode
    ~/.local/share/opencode: XDG_DATA_HOME/opencode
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
    first_agent: [--agent, config.default_agent, =build]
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
          const subagents = new Set();
          // Plugins see a call in turn until one throws. Only a managed one can come after this.
          const passed = new Set();
          let isLast = false;
          export const Gatepost = async () => ({
            config: async ({ plugin }) => void (isLast = String(plugin?.at(-1)).endsWith("-plugin.mjs")),
            "tool.execute.before": async ({ callID }) => void passed.add(callID),
            "chat.message": async ({ sessionID }, { message }) => {
              if (!subagents.has(sessionID)) await post({ agent: message.agent });
            },
            event: async ({ event: { type, properties } }) => {
              if (type === "session.created" && properties.info.parentID) subagents.add(properties.info.id);
              if (type === "permission.asked") {
                questions.set(properties.id, properties.tool?.callID);
                asked.add(properties.tool?.callID);
              }
              const call = type === "permission.replied" && questions.get(properties.requestID);
              if (call) await post({ call, reply: properties.reply, at: Date.now() });
              const part = type === "message.part.updated" && properties.part;
              const failed = part.state?.status === "error" && !part.state.metadata?.interrupted;
              if (failed && !passed.has(part.callID)) return post({ call: part.callID, thrown: part.state.error });
              if (part.state?.status !== "completed" && !(failed && isLast)) return;
              if (!failed && part.tool !== "invalid") await post({ call: part.callID, ran: true });
              if (!asked.has(part.callID)) await post({ call: part.callID, unasked: true });
            },
          });
      overlays: [{into: $OPENCODE_CONFIG_CONTENT, add: {plugin: ["file://{{script}}"]}}]
      modes: {mode: agent, before: first_agent}
      fields: {call_id: call}
      rules:
        - {when: {frontend: headless, reply: reject}, says: [refused], by: mode}
        - {when: {frontend: headless, reply: .}, says: [unasked], by: mode}
        - {when: {reply: once}, says: [asked], answer: approve, decided: at}
        - {when: {reply: always}, says: [asked], answer: approve_always, decided: at}
        - {when: {reply: reject}, says: [asked], answer: reject, decided: at}
        - {when: {thrown: .}, says: [refused], by: hook, fields: {call_id: call, reason: thrown}}
        - {when: {unasked: .}, says: [unasked]}
        - {when: {ran: .}, says: [ran], ends: true}
  hints:
    - say: If the provider has a host of its own, name it in the config as its `options.baseURL`.
