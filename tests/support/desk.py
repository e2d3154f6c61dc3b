"""A person's desk: a harness set up as they would have it, a fake model, and `gatepost record`."""

import json
import shlex
from pathlib import Path

from support.sandbox import HOME, TOP, WORKSPACE, Sandbox

MODEL = "http://127.0.0.1:8400"
KEY = "sk-dummy-key-of-the-test"
TRACE = f"{TOP}/run.trace.zst"

CLAUDE_STATE = {
    "hasCompletedOnboarding": True,
    "theme": "dark",
    "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
    "projects": {WORKSPACE: {"hasTrustDialogAccepted": True}},
}
CODEX_CONFIG = f"""model = "gpt-5.5"
model_provider = "mine"
check_for_update_on_startup = false
analytics = {{ enabled = false }}
features = {{ plugins = false, apps = false }}
notice.model_migrations = {{ "gpt-5.5" = "gpt-6-sol" }}

[projects."{WORKSPACE}"]
trust_level = "trusted"

[model_providers.mine]
name = "mine"
base_url = "{MODEL}/v1"
wire_api = "responses"
"""
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "model": {"name": "gemini-2.5-pro"},
}
OPENCODE_CONFIG = {
    "model": "mine/m",
    "enabled_providers": ["mine"],
    "share": "disabled",
    "provider": {
        "mine": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{MODEL}/v1", "apiKey": KEY},
            "models": {"m": {}},
        }
    },
}

# For each harness: the person's files, and their environment.
SETUPS = {
    "claude-code": (
        {"~/.claude.json": json.dumps(CLAUDE_STATE)},
        {
            "ANTHROPIC_BASE_URL": MODEL,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION": "false",
        },
    ),
    "codex": ({"~/.codex/config.toml": CODEX_CONFIG}, {}),
    "gemini-cli": (
        {"~/.gemini/settings.json": json.dumps(GEMINI_SETTINGS)},
        {
            "GOOGLE_GEMINI_BASE_URL": MODEL,
            "GEMINI_API_KEY": KEY,
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        },
    ),
    "opencode": (
        {"~/.config/opencode/opencode.json": json.dumps(OPENCODE_CONFIG)},
        {"npm_config_offline": "true"}
        | {
            f"OPENCODE_DISABLE_{name}": "1"
            for name in ("AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH")
        },
    ),
}


class Desk(Sandbox):
    """Without a target there is no harness, and the command is an agent of the test's own."""

    def __init__(self, gatepost, target=None):
        super().__init__(gatepost, target)
        self.gatepost = gatepost
        self.trace = self.host_path(TRACE)
        files, env = SETUPS[target.partition("@")[0]] if target else ({}, {})
        self.env = dict(env)
        for path, text in files.items():
            self.write(path, text)
        self.write(f"{TOP}/bin/typist", (Path(__file__).parent / "typist.py").read_text())

    def record(self, steps, command, moves=(), options="", status=0):
        """Records `command` in tmux while the model plays `steps`. Returns the last screen."""
        self.write(f"{TOP}/scenario.yaml", json.dumps({"steps": steps}))
        model = f"gatepost model {TOP}/scenario.yaml --listen {MODEL.removeprefix('http://')}"
        script = {
            "model": shlex.split(f"{model} --set home={HOME} --set workspace={WORKSPACE}"),
            "command": f"gatepost record -o {TRACE} {options} -- {command}",
            "moves": moves,
        }
        self.write(f"{TOP}/script.json", json.dumps(script))
        typist = f"python3 {TOP}/bin/typist {TOP}/script.json"
        return self.run(typist, env=self.env, status=status).stdout

    def events(self, kind=None):
        return self.gatepost.events(self.trace, kind)

    def receipts(self):
        """The verdict, the answer and who decided, for each call in turn."""
        gates = {gate["call_id"]: gate for gate in self.events("gate")}
        calls = [gates[call["call_id"]] for call in self.events("tool_call")]
        return [(gate["verdict"], gate["answer"], gate["by"]) for gate in calls]
