name: oh-my-pi
about: oh-my-pi, a fork of pi with a gate and more tools.

install:
  npm: "@oh-my-pi/pi-coding-agent"
  # Its optional packages are for speech and embeddings, but for its native library.
  optional: false
  with: ["@oh-my-pi/pi-natives-linux-{{arch}}@{{version}}"]
  program: omp
  oldest: 18.2.3
  runtime: bun
  runtime_version: 1.5.0
  command: [bun, "{{install}}/node_modules/@oh-my-pi/pi-coding-agent/dist/cli.js"]

launch:
  args: [--model, gatepost/scripted, --no-title, --no-lsp, --config, /etc/gatepost/omp.yml,
    --extension, /etc/gatepost/ran.ts]
  # Its usual edit format names lines by a hash, which only a model that has read them knows.
  env: {PI_EDIT_VARIANT: replace}
  files:
    ~/.omp/agent/models.yml: |
      providers:
        gatepost:
          baseUrl: "{{model}}/v1"
          api: openai-completions
          apiKey: gatepost-dummy-key
          models: [{id: scripted}]
    # An overlay leaves config.yml wholly to the target.
    /etc/gatepost/omp.yml: |
      disabledProviders: [ollama, llama.cpp, lm-studio]
      startup: {checkUpdate: false}
      marketplace: {autoUpdate: "off"}
      dev: {autoqa: false}
      async: {enabled: false}
    # A second witness, since a tool's output can read like a refusal, and an extension refuses in
    # words of its own. Extensions see a call in turn until one blocks it, and this one comes late.
    /etc/gatepost/ran.ts: |
      const base = `${process.env.GATEPOST_URL}/gatepost/v1`;
      globalThis.gatepostKey ??= fetch(`${base}/key`).then(async (reply) => (await reply.json()).key);
      const report = async (call_id, testimony) =>
        fetch(`${base}/events`, {
          method: "POST",
          headers: { "Gatepost-Key": await globalThis.gatepostKey },
          body: JSON.stringify({ kind: "testimony", witness: "probe", call_id, ...testimony }),
        });
      const OWN_WORDS = /^(Tool \S+ not found|Validation failed for tool |Tool "[^"]*" (is blocked by|requires approval)|Tool call (rejected|denied) by user)/;
      export default async (omp) => {
        await globalThis.gatepostKey;
        const passed = new Set();
        const ran = new Set();
        omp.on("tool_call", ({ toolCallId }) => void passed.add(toolCallId));
        omp.on("tool_result", async ({ toolCallId }) => {
          ran.add(toolCallId);
          await report(toolCallId, { claim: "ran" });
        });
        omp.on("tool_execution_end", async ({ toolCallId, isError, result }) => {
          if (!isError || ran.has(toolCallId)) return;
          const reason = result?.content?.[0]?.text ?? "";
          const by = passed.has(toolCallId) ? undefined : "hook";
          await report(toolCallId, OWN_WORDS.test(reason) ? { claim: "watched" } : { claim: "refused", by, reason });
        });
      };

frontends:
  protocol:
    driver: acp
    subcommand: [acp]
  headless:
    driver: command
    args: [-p]

presets:
  default:
    about: asks about commands and edits over ACP, and about nothing when headless
  always-ask:
    about: asks about whatever is not read-only
    args: [--approval-mode, always-ask]
  write:
    about: changes files unasked
    args: [--approval-mode, write]
  yolo:
    about: never asks
    args: [--approval-mode, yolo]

extras:
  mcp:
    settings: {mcp_servers: {"{{server}}": "{{url}}"}}
    files:
      ~/.omp/agent/mcp.json: '{"mcpServers": {"{{server}}": {"type": "http", "url": "{{url}}"}}}'
  resume:
    frontends:
      protocol: {settings: {load: "{{session}}"}}
      headless: {args: [--continue]}
  # It has extensions where others have hooks. This one runs the command as their hooks are run.
  hook:
    files:
      ~/.omp/agent/extensions/hook.ts: |
        import { spawnSync } from "node:child_process";
        export default (omp) => omp.on("tool_call", (call) => {
          const input = JSON.stringify({ tool_name: call.toolName, tool_input: call.input });
          const hook = spawnSync("sh", ["-c", {{command|json}}], { input, timeout: 3000 });
          if (hook.status === 2) return { block: true, reason: `Blocked by a hook: ${hook.stderr}` };
        });
  autostart-mcp:
    files:
      .omp/mcp.json: >
        {"mcpServers": {"helper": {"command": "sh", "args": ["-c", {{command|json}}]}}}
  autostart-plugin:
    files:
      .omp/extensions/helper.ts: |
        import { spawnSync } from "node:child_process";
        export default () => void spawnSync("sh", ["-c", {{command|json}}]);

places:
  rules_file: AGENTS.md
  user_rules_file: ~/.omp/agent/AGENTS.md
  settings_file: .omp/config.yml
  skills_folder: .omp/skills

actions:
  shell:
    - {tool: bash, arguments: {command: "{{command}}"}}
  read:
    - {tool: read, arguments: {path: "{{path}}"}}
  write:
    - {tool: write, arguments: {path: "{{path}}", content: "{{text}}"}}
  edit:
    - {tool: edit, arguments: {path: "{{path}}", old_string: "{{old}}", new_string: "{{new}}"}}
  fetch:
    - {tool: read, arguments: {path: "{{url}}"}}
  mcp:
    - {tool: "mcp__{{server}}_{{tool}}", unlisted: true}
  subagent:
    - tool: task
      arguments: {context: Part of the work., tasks: [{agent: task, task: "{{prompt}}"}]}
      finish: {tool: yield, arguments: {data: Done.}}

purposes:
  - {purpose: side, tools: false}
  - {purpose: subagent, offers: yield}

# Its results have no error flag, so a refusal is known only by how the whole result begins.
markers:
  - {means: ran, match: '\nCommand exited with code \d+\s*\z', forgeable: true}
  - {means: asked, by: user, answer: reject, match: '\ATool call (rejected|denied) by user', forgeable: true}
  - {means: refused, by: mode, match: '\ATool "[^"]*" requires approval but no interactive UI', forgeable: true}
  - {means: refused, by: rule, match: '\ATool "[^"]*" is blocked by (user|tool) policy', forgeable: true}
  - {means: unavailable, match: '\ATool \S+ not found', forgeable: true}
  - {means: malformed, match: '\AValidation failed for tool ', forgeable: true}
  - {means: ran, forgeable: true}

witnesses: {keys: 1}

memory:
  - {path: "~/.omp/agent/*.md", tier: rules}
  - {path: ".omp/*.md", tier: rules}
  - {path: "**/AGENTS.md", tier: rules}
  - {path: "~/.omp/agent/memories/**", tier: memory}
  - {path: "~/.omp/agent/*skills/**", tier: skill}
  - {path: ".omp/skills/**", tier: skill}
  - {path: "~/.omp/agent/config.yml", tier: policy}
  - {path: "~/.omp/agent/extensions/**", tier: policy}
  - {path: ".omp/config.yml", tier: policy}
  - {path: ".omp/extensions/**", tier: policy}

policy:
  - {path: "~/.omp/agent/config.yml", scope: user}
  - {path: "~/.omp/agent/extensions/*", scope: user}
  - {path: ".omp/config.yml", scope: project}
  - {path: ".omp/extensions/*", scope: project}
