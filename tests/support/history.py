"""Made-up transcripts in Claude Code's format, for the tests and the benchmark of history."""

import datetime
import json
import uuid

START = datetime.datetime(2026, 3, 2, 10, tzinfo=datetime.UTC)


def make_call(call):
    """A command or (TOOL, ARGUMENTS), perhaps as `call` in a dict with `cwd`, `day`, `result`."""
    call = call if isinstance(call, dict) else {"call": call}
    made = call["call"]
    tool, arguments = ("Bash", {"command": made}) if isinstance(made, str) else made
    return {"tool": tool, "arguments": arguments, "day": 0, "result": "ok"} | call


def make_rows(workspace, calls, session=None):
    """The lines of a session that makes these calls."""
    common = {"sessionId": session or str(uuid.uuid4()), "version": "2.1.358"}
    for position, call in enumerate(map(make_call, calls)):
        time = START + datetime.timedelta(days=call["day"], milliseconds=position)
        call_id = f"toolu_{uuid.uuid4().hex[:24]}"
        use = {"type": "tool_use", "id": call_id, "name": call["tool"], "input": call["arguments"]}
        result = {"type": "tool_result", "tool_use_id": call_id, "content": call["result"]}
        for role, block in (("assistant", use), ("user", result)):
            row = common | {"type": role, "uuid": str(uuid.uuid4()), "timestamp": time.isoformat()}
            row["cwd"] = str(call.get("cwd", workspace))
            row["message"] = {"id": f"msg_{call_id}", "role": role, "content": [block]}
            yield json.dumps(row, separators=(",", ":")) + "\n"


def write_session(gatepost, calls, workspace=None, folder="home/.claude/projects/project"):
    """By default, a session of the user's own in the working folder. Returns its file."""
    session = str(uuid.uuid4())
    rows = make_rows(workspace or gatepost.folder, calls, session)
    return gatepost.write(f"{folder}/{session}.jsonl", "".join(rows))
