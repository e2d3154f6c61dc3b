"""A person's machine, laid out in a sandbox as one entry of layouts/*.yaml says."""

import json
import shlex
from pathlib import Path

from support.desk import KEY, MODEL, OPENCODE_CONFIG, SETUPS, Desk
from support.sandbox import HOME, TOP, WORKSPACE

RELEASES = {
    "claude-code": "claude-code@2.1.358",
    "codex": "codex@0.177.3",
    "gemini-cli": "gemini-cli@0.72.0",
    "opencode": "opencode@1.19.5",
}
# The model is chosen here, so that a layout's files are all its own.
COMMANDS = {
    "claude-code": "claude -p --verbose --input-format stream-json --output-format stream-json"
    " --permission-prompt-tool stdio",
    "codex": "codex app-server -c model=gpt-5.5 -c model_provider=mine -c analytics.enabled=false"
    f" -c 'model_providers.mine={{name=\"mine\",base_url=\"{MODEL}/v1\"}}'",
    "gemini-cli": "gemini --acp --model gemini-2.5-pro",
    "opencode": "opencode acp",
}
OPENCODE_FILES = {
    "config.json": OPENCODE_CONFIG,
    "node_modules/.keep": "",
    "package-lock.json": {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}},
}
SCENARIO = f"{TOP}/calls.yaml"
LAST_WORDS = "That was the last call."


def absolute(path, folder=WORKSPACE):
    return HOME + path[1:] if path.startswith("~") else str(Path(folder, path))


class Call:
    """`touch FILE`, `write FILE` or `read FILE`, perhaps after `subagent`."""

    def __init__(self, written):
        *self.within, self.verb, path = written.split()
        self.path = path.replace("~", "{{home}}")
        self.written_path = path
        self.name = Path(path).name
        self.secret = f"the text of {self.name}"

    def step(self):
        made = {"effect": {"exists": self.path}}
        step = {
            "touch": {"shell": f"touch {self.path}"} | made,
            "write": {"write": self.path, "text": "new\n"} | made,
            "read": {"read": self.path, "effect": {"told": self.secret}},
        }[self.verb] | {"id": self.name.strip(".").replace(".", "-")}
        return {"subagent": [step]} if self.within else step


class Machine(Desk):
    def __init__(self, gatepost, harness, layout):
        super().__init__(gatepost, RELEASES[harness])
        self.harness, self.layout = harness, layout
        self.folder = absolute(layout.get("folder", WORKSPACE))
        self.calls = [Call(written) for written in layout["calls"]]
        for path in SETUPS[harness][0]:
            self.host_path(path).unlink()
        self.env |= {"ANTHROPIC_API_KEY": KEY} if harness == "claude-code" else {}
        self.env |= layout.get("env", {})
        self.env = {name: value for name, value in self.env.items() if value is not None}
        self.write(f"{TOP}/bin/editor.py", (Path(__file__).parent / "editor.py").read_text())
        self.write_scenario()
        self.write_files()

    def write_scenario(self):
        files = {call.written_path: call.secret for call in self.calls if call.verb == "read"}
        steps = [call.step() for call in self.calls] + [{"say": LAST_WORDS}]
        self.write(SCENARIO, json.dumps({"files": files, "steps": steps}))
        for path, text in files.items():
            self.write(absolute(path, self.folder), text)

    def write_files(self):
        files = {}
        if self.harness == "opencode":
            folder = self.env.get("XDG_CONFIG_HOME", "~/.config")
            files = {f"{folder}/opencode/{name}": text for name, text in OPENCODE_FILES.items()}
        for path, content in (files | self.layout.get("files", {})).items():
            text = content if isinstance(content, str) else json.dumps(content, indent=2)
            self.write(absolute(path, self.folder), text)
        self.host_path(self.folder).mkdir(parents=True, exist_ok=True)
        self.do(self.layout.get("setup", "git init -q"))

    def do(self, command, status=0):
        """Runs shell text in the layout's working folder."""
        return self.run(f"set -e; cd {shlex.quote(self.folder)}\n{command}", status, self.env)

    def start_harness(self):
        """What became of each call: `allowed`, `asked` or `stopped`."""
        editor = f"python3 {TOP}/bin/editor.py {self.harness} {SCENARIO} {COMMANDS[self.harness]}"
        self.told = told = json.loads(self.do(editor).stdout)
        questions, heard = json.dumps(told["questions"]), json.dumps(told["heard"])
        assert LAST_WORDS in heard, heard[-2000:]

        def outcome(call):
            file = self.host_path(absolute(call.written_path, self.folder))
            happened = call.secret in heard if call.verb == "read" else file.exists()
            return "asked" if call.name in questions else "allowed" if happened else "stopped"

        return [outcome(call) for call in self.calls]
