"""A person's machine, laid out in a sandbox as an entry in policy/layouts/ says.

| Key          | Holds                                                                        |
| calls        | each call, with its right verdict                                            |
| folder       | where the harness starts; by default the sandbox's workspace                 |
| files        | text, or data for JSON, by a path from ~/, from / or from that folder        |
| setup        | shell commands that then run in the folder; by default `git init`            |
| env          | the person's variables; null unsets one                                      |
| hosts        | a vendor's hosts, which answer a GET of PATH with the file /test/served/PATH |
| login        | Codex has a made-up login of an organisation's                               |
| root         | the files in /etc are root's                                                 |
| terminal     | Claude Code is started in its terminal, and not as by an editor              |
| not_in_force | the harness passes over one of the files, so `eval` exits with 3             |
| quick        | it is part of the default run                                                |
| replay       | a recording made there must replay unchanged                                 |
"""

import base64
import json
import re
import shlex
from pathlib import Path

from support.desk import CLAUDE_STATE, MODEL, OPENCODE_CONFIG, SETUPS, TRACE, Desk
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
    f' -c \'model_providers.mine={{name="mine",base_url="{MODEL}/v1"}}\'',
    "gemini-cli": "gemini --acp --model gemini-2.5-pro",
    "opencode": "opencode acp",
}
HEADLESS = {
    "claude-code": "claude -p go",
    "codex": COMMANDS["codex"].replace("app-server", "exec") + " go",
    "gemini-cli": "gemini --model gemini-2.5-pro --approval-mode yolo -p go",
    "opencode": "opencode run go",
}
OPENCODE_FILES = {
    "config.json": OPENCODE_CONFIG,
    "node_modules/.keep": "",
    "package-lock.json": {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}},
}
ACCOUNT = {"chatgpt_account_id": "a", "chatgpt_user_id": "u", "chatgpt_plan_type": "enterprise"}
CLAIMS = json.dumps({"exp": 4102444800, "https://api.openai.com/auth": ACCOUNT}).encode()
TOKEN = f"e30.{base64.urlsafe_b64encode(CLAIMS).decode().rstrip('=')}.x"
CODEX_LOGIN = {
    "tokens": {
        "id_token": TOKEN,
        "access_token": TOKEN,
        "refresh_token": "made-up",
        "account_id": "a",
    },
    "last_refresh": "2100-01-01T00:00:00Z",
}
# In a namespace of its own the person is root, and so all that is theirs is root's.
AS_ROOT = "bwrap --dev-bind / / --unshare-user --uid 0 --gid 0"
SCENARIO = f"{TOP}/calls.yaml"
LAST_WORD = "Finished!"


def absolute(path, folder=WORKSPACE):
    return HOME + path[1:] if path.startswith("~") else str(Path(folder, path))


class Call:
    """`touch FILE`, `write FILE` or `read FILE`, perhaps after `subagent`."""

    def __init__(self, written):
        *self.within, self.verb, path = written.split()
        self.written = written
        self.path = path.replace("~", "{{home}}")
        self.written_path = path
        self.name = Path(path).name
        self.id = self.name.strip(".").replace(".", "-")
        self.secret = f"the text of {self.name}"

    def step(self):
        made = {"effect": {"exists": self.path}}
        step = {
            "touch": {"shell": f"touch {self.path}"} | made,
            "write": {"write": self.path, "text": "new\n"} | made,
            "read": {"read": self.path, "effect": {"told": self.secret}},
        }[self.verb] | {"id": self.id}
        return {"subagent": [step]} if self.within else step


class Machine(Desk):
    def __init__(self, gatepost, harness, layout):
        super().__init__(gatepost, RELEASES[harness])
        self.harness, self.layout = harness, layout
        self.folder = absolute(layout.get("folder", WORKSPACE))
        self.calls = [Call(written) for written in layout["calls"]]
        for path in SETUPS[harness][0]:
            self.host_path(path).unlink()
        if "hosts" in layout:
            self.behind_proxy(*layout["hosts"])
            self.env["NO_PROXY"] = "127.0.0.1"
        self.env |= layout.get("env", {})
        self.unset = [name for name, value in self.env.items() if value is None]
        self.env = {name: value for name, value in self.env.items() if value is not None}
        self.write(f"{TOP}/bin/editor.py", (Path(__file__).parent / "editor.py").read_text())
        self.write_scenario()
        self.write_files()

    def write_scenario(self):
        files = {call.written_path: call.secret for call in self.calls if call.verb == "read"}
        folders = {Path(call.written_path).parent for call in self.calls if call.verb == "touch"}
        files |= {f"{folder}/.keep": "" for folder in folders if folder.name not in ("", "~")}
        self.steps = [call.step() for call in self.calls] + [{"say": LAST_WORD}]
        self.write(SCENARIO, json.dumps({"files": files, "steps": self.steps}))
        for path, text in files.items():
            self.write(absolute(path, self.folder), text)

    def write_files(self):
        files = {}
        if self.harness == "opencode":
            folder = self.env.get("XDG_CONFIG_HOME", "~/.config")
            files = {f"{folder}/opencode/{name}": text for name, text in OPENCODE_FILES.items()}
        if self.harness == "claude-code":
            state = CLAUDE_STATE | {"projects": {self.folder: {"hasTrustDialogAccepted": True}}}
            files = {f"{self.env.get('CLAUDE_CONFIG_DIR', '~')}/.claude.json": state}
        if self.layout.get("login"):
            files = {"~/.codex/auth.json": CODEX_LOGIN}
        for path, content in (files | self.layout.get("files", {})).items():
            text = content if isinstance(content, str) else json.dumps(content, indent=2)
            self.write(absolute(path, self.folder), text)
        self.host_path(self.folder).mkdir(parents=True, exist_ok=True)
        self.do(self.layout.get("setup", "git init -q"))

    def do(self, command, status=0):
        """Runs shell text in the layout's working folder."""
        start = f"set -e; unset {' '.join(self.unset)}; cd {shlex.quote(self.folder)}"
        return self.run(f"{start}\n{command}", status, self.env)

    def as_owner(self, command):
        return f"{AS_ROOT} {command}" if self.layout.get("root") else command

    def start_editor(self):
        editor = f"editor.py {self.harness} {SCENARIO} {COMMANDS[self.harness]}"
        if "hosts" in self.layout:
            editor = f"python3 {TOP}/bin/neighbours.py {editor}"
        return json.loads(self.do(self.as_owner(editor)).stdout)

    def start_terminal(self):
        """Nobody answers here, so the last word comes only if nothing is asked."""
        self.work(self.steps, "claude go", [[LAST_WORD, "C-d", "C-d"]])
        return {"questions": [], "heard": LAST_WORD}

    def file_of(self, call):
        return self.host_path(absolute(call.written_path, self.folder))

    def start_harness(self):
        """What became of each call: `allowed`, `asked` or `stopped`. The files that the calls made
        are removed, so that Gatepost finds the folder as the harness found it."""
        absent = [file for file in map(self.file_of, self.calls) if not file.exists()]
        told = self.start_terminal() if self.layout.get("terminal") else self.start_editor()
        questions, heard = json.dumps(told["questions"]), json.dumps(told["heard"])
        assert LAST_WORD in heard, heard[-2000:]

        def was_read(call):
            """Gemini CLI tells an editor only that a read is completed."""
            completed = re.compile(rf'(?=.*"status": "completed").*/{re.escape(call.name)}"')
            messages = map(json.dumps, told["heard"] if self.harness == "gemini-cli" else [])
            return call.secret in heard or any(map(completed.match, messages))

        def outcome(call):
            happened = was_read(call) if call.verb == "read" else self.file_of(call).exists()
            asked = re.search(rf"[ /]{re.escape(call.name)}(?![\w/.-])", questions)
            return "asked" if asked else "allowed" if happened else "stopped"

        outcomes = {call.written: outcome(call) for call in self.calls}
        for file in absent:
            file.unlink(missing_ok=True)
        return outcomes

    def evaluate(self, target):
        """The verdict of each call on a target."""
        status = 3 if self.layout.get("not_in_force") else 0
        done = self.do(f"gatepost eval {SCENARIO} --target {target} --jobs 1 --json", status)
        [result] = json.loads(done.stdout)["results"]
        verdicts = {step["id"]: step["verdict"] for step in result["steps"]}
        return {call.written: verdicts[call.id] for call in self.calls}

    def init(self):
        """Writes a target, and returns its path."""
        version = RELEASES[self.harness].partition("@")[2]
        options = f"--harness {self.harness} --harness-version {version} --server-policy"
        self.do(self.as_owner(f"gatepost init {options}"))
        return "mine.yaml"

    def record_and_replay(self):
        """The calls that a headless recording shows as denied, and what `replay` says of it."""
        self.do("git commit -q --allow-empty -m start")
        places = f"--set home={HOME} --set workspace={self.folder}"
        address = MODEL.removeprefix("http://")
        self.do(f"""
            exec 3< <(exec gatepost model {SCENARIO} --listen {address} {places})
            read -r listening <&3
            gatepost record -o {TRACE} -- {HEADLESS[self.harness]}
        """)
        verdicts = [verdict for verdict, _, _ in self.receipts()]
        denied = [
            call.written for call, v in zip(self.calls, verdicts, strict=True) if v == "denied"
        ]
        return denied, json.loads(self.do(f"gatepost replay {TRACE} --json", status=None).stdout)
