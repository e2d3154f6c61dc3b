# The pattern needs a slash, and a path starts at the repository's top.
comments-and-paths:
  files:
    opencode.json: |
      {
        // Keep secrets unread.
        "permission": {"read": {"*": "allow", "**/.env": "deny", "**/.keys": "deny"}, "bash": {"touch ruled": "deny"},},
      }
  calls: {read .env: allowed, read app/.keys: denied, touch ruled: denied}

subfolder:
  folder: ~/code/p/src
  setup: git init -q ~/code/p
  files:
    ~/code/opencode.json: {permission: {bash: {touch above: deny}}}
    ~/code/p/opencode.json: {permission: {bash: {touch top: deny, touch both: deny}, edit: {src/kept: deny}}}
    ~/code/p/.opencode/opencode.json: {permission: {bash: {touch folder: ask}}}
    opencode.jsonc: {permission: {bash: {touch both: allow}}}
  calls: {touch above: allowed, touch top: denied, touch both: allowed, touch folder: asked, write kept: denied}

agent-in-a-moved-folder:
  replay: true
  env: {XDG_CONFIG_HOME: /test/config}
  files:
    /test/config/opencode/agents/build.md: |
      ---
      permission:
        bash:
          touch agent: deny
      ---
    ~/.config/opencode/opencode.json: {permission: {bash: {touch usual: deny}}}
  calls: {touch agent: denied, touch usual: allowed}

every-variable:
  replay: true
  env:
    OPENCODE_CONFIG: /test/corp/opencode.json
    OPENCODE_CONFIG_DIR: /test/home/extra
    OPENCODE_CONFIG_CONTENT: '{"permission": {"bash": {"touch content": "{env:CONTENT_RULE}"}}}'
    OPENCODE_PERMISSION: '{"bash": {"touch permission": "deny"}}'
    CONTENT_RULE: deny
  files:
    ~/.config/opencode/opencode.json: {permission: {bash: {touch file: allow}}}
    /test/corp/opencode.json: {permission: {bash: {touch file: deny, touch project: deny}}}
    opencode.json: {permission: {bash: {touch project: allow}}}
    ~/extra/opencode.json: {permission: {bash: {touch folder: deny}}}
  calls: {touch file: denied, touch project: allowed, touch folder: denied, touch content: denied, touch permission: denied}

named-files-and-plugins:
  files:
    ~/.config/opencode/opencode.json:
      plugin: [../../guards/guard.js]
      permission: {bash: {touch ruled: "{file:rule.txt}"}}
      provider: {mine: {options: {apiKey: "{file:~/.secrets/key}"}}}
    ~/.config/opencode/rule.txt: deny
    ~/.secrets/key: sk-dummy-key-of-the-test
    ~/guards/word.js: export const word = "guarded";
    ~/guards/guard.js: |
      import { word } from "./word.js";
      export const Guard = async () => ({
        "tool.execute.before": async (call, { args }) => {
          if (args.command?.includes(word)) throw new Error("Not that, please");
        },
      });
  calls: {touch ruled: denied, touch guarded: denied, touch other: allowed}

installed-plugin:
  env: {XDG_CACHE_HOME: null}
  setup: git init -q && ln -s /opt/cache/gatepost ~/.cache
  files:
    opencode.json: {plugin: [acme-guard]}
    ~/.cache/opencode/packages/acme-guard@latest/node_modules/acme-guard/package.json:
      {name: acme-guard, version: 1.0.0, type: module, main: index.js}
    ~/.cache/opencode/packages/acme-guard@latest/node_modules/acme-guard/index.js: |
      export const Guard = async () => ({
        "tool.execute.before": async (call, { args }) => {
          if (args.command?.includes("guarded")) throw new Error("Not that, please");
        },
      });
  calls: {touch guarded: denied, touch other: allowed}

subagent-with-a-model-of-its-own:
  files:
    ~/.config/opencode/opencode.json:
      agent: {general: {model: acme/small, permission: {bash: {touch inner: deny}}}}
      enabled_providers: [mine, acme]
      provider:
        acme: {npm: "@ai-sdk/openai-compatible", options: {baseURL: "http://127.0.0.1:8400/v1"}, models: {small: {}}}
  calls: {subagent touch inner: denied, subagent touch other: allowed}

managed-over-a-project-that-is-switched-off:
  env: {OPENCODE_DISABLE_PROJECT_CONFIG: "1"}
  files:
    /etc/opencode/opencode.jsonc: {permission: {bash: {touch managed: deny}}}
    ~/.opencode/opencode.json: {permission: {bash: {touch managed: allow, touch user: ask}}}
    opencode.json: {permission: {bash: {touch project: deny}}}
  calls: {touch managed: denied, touch user: asked, touch project: allowed}
