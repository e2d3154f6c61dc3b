"""Says one side's lines of a written ACP conversation: acp_speaker.py MESSAGES.json [COMMAND...]

With a command it is the editor, and starts the agent. Without one it is the agent.
The line ["pause", SECONDS] holds both up.
"""

import json
import subprocess
import sys
import time
from pathlib import Path


def speak(side, heard, said):
    for sender, message in json.loads(Path(sys.argv[1]).read_text()):
        if sender == "pause":
            time.sleep(message)
        elif sender == side:
            print(json.dumps({"jsonrpc": "2.0"} | message), file=said, flush=True)
        else:
            assert heard.readline()


if sys.argv[2:]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(sys.argv[2:], text=True, **pipes) as agent:
        speak("editor", agent.stdout, agent.stdin)
    sys.exit(agent.returncode)
speak("agent", sys.stdin, sys.stdout)
