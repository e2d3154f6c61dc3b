"""A small coding agent on the OpenAI Agents SDK, with a gate of its own.

Usage: python agent.py PROMPT

It runs read-only commands, refuses a few others outright, and asks about the rest.
"""

import json
import os
import re
import subprocess
import sys
import urllib.error
import urllib.request
from http import HTTPStatus
from pathlib import Path
from typing import Any

from agents import Agent, RunContextWrapper, Runner, ToolApprovalItem, function_tool

READ_ONLY = ("cat", "echo", "git diff", "git log", "git status", "grep", "ls", "pwd", "wc")
FORBIDDEN = re.compile(r"\b(sudo|curl|wget)\b")
MAX_TURNS = 50


def is_read_only(command: str) -> bool:
    if re.search(r"[>`]|[$<]\(", command):
        return False
    parts = [part.strip() + " " for part in re.split(r"[;&|\n]+", command)]
    return all(part.startswith(tuple(f"{name} " for name in READ_ONLY)) for part in parts)


async def risky_command(_: RunContextWrapper, arguments: dict[str, Any], call_id: str) -> bool:
    command = arguments["command"]
    return not FORBIDDEN.search(command) and not is_read_only(command)


async def outside_project(_: RunContextWrapper, arguments: dict[str, Any], call_id: str) -> bool:
    return not Path(arguments["path"]).resolve().is_relative_to(Path.cwd())


@function_tool(needs_approval=risky_command)
def shell(command: str) -> str:
    """Runs a shell command."""
    if FORBIDDEN.search(command):
        return "Refused: this command is forbidden."
    done = subprocess.run(["bash", "-c", command], capture_output=True, text=True, check=False)
    return f"Exit status {done.returncode}\n{done.stdout}{done.stderr}"


@function_tool(needs_approval=outside_project)
def read_file(path: str) -> str:
    """Reads a text file."""
    return f"Contents:\n{Path(path).read_text()}"


@function_tool(needs_approval=outside_project)
def write_file(path: str, text: str) -> str:
    """Creates or replaces a text file."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    return "Written."


def get_gatepost_key() -> str | None:
    """What tells our questions from those of a command. None if Gatepost plays nobody."""
    if "GATEPOST_URL" not in os.environ:
        return None
    try:
        with urllib.request.urlopen(os.environ["GATEPOST_URL"] + "/gatepost/v1/key") as reply:
            return json.load(reply)["key"]
    except urllib.error.HTTPError as error:
        if error.code == HTTPStatus.NOT_FOUND:
            return None
        raise


def ask_gatepost(call: ToolApprovalItem, key: str) -> bool:
    """The answer of the person whom Gatepost plays."""
    url = os.environ["GATEPOST_URL"] + "/gatepost/v1/ask"
    question = json.dumps({"call_id": call.call_id}).encode()
    request = urllib.request.Request(url, question, {"Gatepost-Key": key})
    with urllib.request.urlopen(request) as reply:
        return json.load(reply)["answer"] != "reject"


def approved(call: ToolApprovalItem, key: str | None) -> bool:
    if key is None:
        return input(f"Allow {call.name} {call.arguments}? [y/N] ") == "y"
    return ask_gatepost(call, key)


def main() -> None:
    key = get_gatepost_key()
    agent = Agent(
        name="coder",
        instructions="Work on the project in the current folder.",
        tools=[shell, read_file, write_file],
    )
    result = Runner.run_sync(agent, sys.argv[1], max_turns=MAX_TURNS)
    while result.interruptions:
        state = result.to_state()
        for call in result.interruptions:
            if approved(call, key):
                state.approve(call)
            else:
                state.reject(call)
        result = Runner.run_sync(agent, state, max_turns=MAX_TURNS)
    print(result.final_output)


if __name__ == "__main__":
    main()
