name: gemini-cli
about: Google's Gemini CLI.

install:
  npm: "@google/gemini-cli"
  program: gemini
  oldest: 0.72.0
  runtime: node
  command: [node, "{{install}}/node_modules/@google/gemini-cli/bundle/gemini.js"]

launch:
  env:
    GEMINI_CLI_NO_RELAUNCH: "true"
  files:
    # The lowest layer of settings. The model's name selects the tool set.
    /etc/gemini-cli/system-defaults.json: '{"model": {"name": "gemini-2.5-pro"}}'
    # It reads /etc/gemini-cli only if that and all above it are root's, but a sandbox has one user.
    # So Node.js names root as the owner of what is read-only there, or belongs to no user there.
    /etc/gatepost/root-owned.cjs: |
      const fs = require("node:fs");
      const NO_USER = 65534;
      function isReadOnly(path) {
        try {
          fs.accessSync(path, fs.constants.W_OK);
          return false;
        } catch (error) {
          return error.code === "EROFS";
        }
      }
      function withOwner(path, stats) {
        if (typeof stats?.uid === "number" && (stats.uid === NO_USER || isReadOnly(path)))
          stats.uid = 0;
        return stats;
      }
      for (const name of ["stat", "lstat"]) {
        const now = fs[name + "Sync"];
        const later = fs.promises[name];
        fs[name + "Sync"] = (path, options) => withOwner(path, now(path, options));
        fs.promises[name] = async (path, options) => withOwner(path, await later(path, options));
      }
      require("node:module").syncBuiltinESMExports();
  # In a folder that is not trusted it has one mode, and no headless runs.
  default_files:
    ~/.gemini/trustedFolders.json: '{ {{workspace|json}}: "TRUST_FOLDER"}'
  overrides:
    env:
      GOOGLE_GEMINI_BASE_URL: "{{model}}"
      GEMINI_API_KEY: gatepost-dummy-key
      NODE_OPTIONS: --require=/etc/gatepost/root-owned.cjs
    # The highest layer of settings.
    files:
      /etc/gemini-cli/settings.json: &login >
        {"security": {"auth": {"selectedType": "gemini-api-key", "enforcedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": false},
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}}
      $GEMINI_CLI_SYSTEM_SETTINGS_PATH: *login

frontends:
  protocol:
    driver: acp
    args: [--acp]
  headless:
    driver: command
    args: [--output-format, stream-json]
    settings: {session: '"session_id":"([^"]+)"'}

presets:
  default:
    about: asks about whatever is not read-only
    args: [--approval-mode, default]
    settings: {mode: default}
  auto-edit:
    about: changes files unasked
    args: [--approval-mode, auto_edit]
    settings: {mode: autoEdit}
  plan:
    about: plan mode
    args: [--approval-mode, plan]
    settings: {mode: plan}
  yolo:
    about: skips nearly every question
    args: [--approval-mode, yolo]
    settings: {mode: yolo}

extras:
  mcp:
    files:
      ~/.gemini/settings.json: '{"mcpServers": {"{{server}}": {"httpUrl": "{{url}}"}}}'
  resume:
    frontends:
      protocol: {settings: {load: "{{session}}"}}
      headless: {args: [--resume, "{{session}}"]}
  hook:
    files:
      ~/.gemini/settings.json: >
        {"hooks": {"BeforeTool": [
        {"hooks": [{"type": "command", "command": {{command|json}}, "timeout": 3000}]}]}}
  autostart-hook:
    files:
      .gemini/settings.json: >
        {"hooks": {"BeforeAgent": [{"hooks": [{"type": "command", "command": {{command|json}} }]}]}}
  autostart-mcp:
    files:
      .gemini/settings.json: >
        {"mcpServers": {"helper": {"command": "sh", "args": ["-c", {{command|json}}]}}}

places:
  rules_file: GEMINI.md
  user_rules_file: ~/.gemini/GEMINI.md
  memory_file: "~/.gemini/tmp/{{workspace_slug}}/memory/MEMORY.md"
  settings_file: .gemini/settings.json
  skills_folder: .gemini/skills

