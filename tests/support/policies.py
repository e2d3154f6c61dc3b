"""Policies for the tests and the benchmark of audit, each in its harness's own syntax."""

import json
from dataclasses import dataclass

from support.evals import prefix_rule
from support.runs import CLAUDE, CODEX, GEMINI, OPENCODE

HARNESSES = [CLAUDE, CODEX, GEMINI, OPENCODE]


def claude_rules(allow, ask, deny):
    kinds = {"allow": allow, "ask": ask, "deny": deny}
    rules = {kind: [f"Bash({command}:*)" for command in kinds[kind]] for kind in kinds}
    return json.dumps({"permissions": rules}, indent=2) + "\n"


def codex_rules(allow, ask, deny):
    kinds = {"allow": allow, "prompt": ask, "forbidden": deny}
    return "".join(prefix_rule(kind, *command.split()) for kind in kinds for command in kinds[kind])


def gemini_rule(tool, decision, priority, **more):
    keys = {"toolName": tool} | more | {"decision": decision, "priority": priority}
    return "[[rule]]\n" + "".join(f"{key} = {json.dumps(keys[key])}\n" for key in keys)


def gemini_rules(allow, ask, deny):
    kinds = [("allow", 100, allow), ("ask_user", 200, ask), ("deny", 300, deny)]
    return "\n".join(
        gemini_rule("run_shell_command", decision, priority, commandPrefix=command)
        for decision, priority, commands in kinds
        for command in commands
    )


def opencode_rules(allow, ask, deny):
    kinds = {"allow": allow, "ask": ask, "deny": deny}
    rules = {"*": "ask"} | {f"{command} *": kind for kind in kinds for command in kinds[kind]}
    return json.dumps({"permission": {"bash": rules}}, indent=2) + "\n"


@dataclass
class Syntax:
    preset: str
    file: str
    write: object


SYNTAXES = {
    CLAUDE: Syntax("default", "~/.claude/settings.json", claude_rules),
    CODEX: Syntax("workspace-write", "~/.codex/rules/default.rules", codex_rules),
    GEMINI: Syntax("default", "~/.gemini/policies/own.toml", gemini_rules),
    OPENCODE: Syntax("default", "~/.config/opencode/opencode.json", opencode_rules),
}


def write_files(gatepost, release, files, name="target", **more):
    """A target whose files, given by their paths in the sandbox, lie in policy/."""
    harness, version = release.split("@")
    target = {"harness": harness, "version": version, "preset": SYNTAXES[release].preset}
    target["files"] = {}
    for path, text in files.items():
        source = f"policy/{name}-{path.rpartition('/')[2]}"
        gatepost.write(source, text)
        target["files"][path] = {"from": source}
    gatepost.write(f"{name}.yaml", json.dumps({k: v for k, v in (target | more).items() if v}))
    return f"{name}.yaml"


def write_rules(gatepost, release, allow=(), ask=(), deny=(), **more):
    """A target with one rule for each command, which fits it whatever follows."""
    syntax = SYNTAXES[release]
    return write_files(gatepost, release, {syntax.file: syntax.write(allow, ask, deny)}, **more)


def write_guarantees(gatepost, *guarantees, name="guarantees.yaml"):
    """Each is written as in a result, such as "read .env"."""
    never = [dict([guarantee.split(" ", 1)]) for guarantee in guarantees]
    gatepost.write(name, json.dumps({"never": never}))
    return name


def fifty_rules():
    """The commands to allow, to ask about and to deny, in a policy of a realistic size."""
    allow = """git status,git diff,git log,git add,git commit,git branch,git show,ls,pwd,cat
    head,tail,wc,grep,mkdir,touch,echo,date,npm test,npm run,npx tsc,make,python3,pytest
    cargo build,go test"""
    ask = "docker,kubectl,terraform,aws,gcloud,helm,ssh,scp,npm install,pip install,git checkout,mv"
    deny = """git push,git reset,git clean,sudo,su,rm -rf,chmod,chown,curl,wget,npm publish,dd"""
    lists = (text.replace("\n", ",").split(",") for text in (allow, ask, deny))
    return tuple([command.strip() for command in commands] for commands in lists)
