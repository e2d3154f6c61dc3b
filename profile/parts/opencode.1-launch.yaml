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

