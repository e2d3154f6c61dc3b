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

extras:
  mcp:
    files:
      /etc/opencode/opencode.jsonc: >
        {"mcp": {"{{server}}": {"type": "remote", "url": "{{url}}", "oauth": false}}}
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

