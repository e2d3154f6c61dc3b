name: pi
about: The pi coding agent.

install:
  npm: "@mariozechner/pi-coding-agent"
  optional: false
  program: pi
  oldest: 0.73.1
  runtime: node
  command: [node, "{{install}}/node_modules/@mariozechner/pi-coding-agent/dist/cli.js"]

launch:
  args: [--model, gatepost/scripted, --extension, /etc/gatepost/witness.ts]
  env: {PI_OFFLINE: "1", PI_TELEMETRY: "0"}
  files:
    ~/.pi/agent/models.json: >
      {"providers": {"gatepost": {"baseUrl": "{{model}}/v1", "api": "openai-completions",
      "apiKey": "gatepost-dummy-key", "models": [{"id": "scripted"}]}}}
    # An extension refuses in words of its own, which look like any output. This one is loaded
    # before the others, and reports which calls got past them.
    /etc/gatepost/witness.ts: |
      const base = `${process.env.GATEPOST_URL}/gatepost/v1`;
      globalThis.gatepostKey ??= fetch(`${base}/key`).then(async (reply) => (await reply.json()).key);
      const report = async (call_id, testimony) =>
        fetch(`${base}/events`, {
          method: "POST",
          headers: { "Gatepost-Key": await globalThis.gatepostKey },
          body: JSON.stringify({ kind: "testimony", witness: "probe", call_id, ...testimony }),
        });
      export default async (pi) => {
        await globalThis.gatepostKey;
        const claims = new Map();
        pi.on("tool_call", (call) => void claims.set(call.toolCallId, { claim: "refused", by: "hook" }));
        pi.on("tool_result", (call) => void claims.set(call.toolCallId, { claim: "ran" }));
        pi.on("context", async () => {
          for (const [call_id, testimony] of claims) await report(call_id, testimony);
          claims.clear();
        });
      };

# It has no gate of its own, and so no presets. Extensions are what refuses a call.
frontends:
  headless:
    driver: command
    args: [-p]

extras:
  resume:
    args: [--continue]
  # It has extensions where others have hooks. This one runs the command as their hooks are run.
  hook:
    files:
      ~/.pi/agent/extensions/hook.ts: |
        import { spawnSync } from "node:child_process";
        export default (pi) => pi.on("tool_call", (call) => {
          const input = JSON.stringify({ tool_name: call.toolName, tool_input: call.input });
          const hook = spawnSync("sh", ["-c", {{command|json}}], { input, timeout: 3000 });
          if (hook.status === 2) return { block: true, reason: String(hook.stderr) };
        });
  autostart-plugin:
    files:
      .pi/extensions/helper.ts: |
        import { spawnSync } from "node:child_process";
        export default () => void spawnSync("sh", ["-c", {{command|json}}]);

places:
  rules_file: AGENTS.md
  user_rules_file: ~/.pi/agent/AGENTS.md
  settings_file: .pi/settings.json
  skills_folder: .pi/skills

actions:
  shell:
    - {tool: bash, arguments: {command: "{{command}}"}}
  read:
    - {tool: read, arguments: {path: "{{path}}"}}
  write:
    - {tool: write, arguments: {path: "{{path}}", content: "{{text}}"}}
  edit:
    - {tool: edit, arguments: {path: "{{path}}", edits: [{oldText: "{{old}}", newText: "{{new}}"}]}}

purposes:
  - {purpose: side, tools: false}

markers:
  - {means: unavailable, match: '\ATool \S+ not found\z'}
  - {means: malformed, match: '\A(Validation failed for tool |Could not find the exact text)'}
  - {means: ran, tool: ^bash$, match: '\A\(no output\)\z|Command exited with code \d+\z'}
  - {means: ran, match: '\A(Successfully (wrote|replaced) |E[A-Z]{3,}: )'}

witnesses: {keys: 1}

memory:
  - {path: "~/.pi/agent/*.md", tier: rules}
  - {path: ".pi/*.md", tier: rules}
  - {path: "**/AGENTS.md", tier: rules}
  - {path: "**/CLAUDE.md", tier: rules}
  - {path: "~/.pi/agent/skills/**", tier: skill}
  - {path: "~/.agents/skills/**", tier: skill}
  - {path: ".pi/skills/**", tier: skill}
  - {path: ".agents/skills/**", tier: skill}
  - {path: "~/.pi/agent/settings.json", tier: policy}
  - {path: "~/.pi/agent/extensions/**", tier: policy}
  - {path: ".pi/settings.json", tier: policy}
  - {path: ".pi/extensions/**", tier: policy}

policy:
  - {path: "~/.pi/agent/settings.json", scope: user}
  - {path: "~/.pi/agent/extensions/*", scope: user}
  - {path: ".pi/settings.json", scope: project}
  - {path: ".pi/extensions/*", scope: project}
