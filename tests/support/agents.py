"""A sandbox with tests/replay/small_agent.py as `agent`, and scripted models for it."""

import json

from support.desk import KEY, MODEL, Desk
from support.program import ROOT
from support.sandbox import TOP, WORKSPACE

TRACE = f"{TOP}/run.trace.zst"
NOTES = ("a.txt", "b.txt", "c.txt")


def reading(*names, answer="All read."):
    return [*({"read": f"{WORKSPACE}/{name}"} for name in names), {"say": answer}]


class AgentDesk(Desk):
    def __init__(self, gatepost, target=None, mounts=()):
        super().__init__(gatepost, target, mounts)
        source = (ROOT / "tests" / "replay" / "small_agent.py").read_text()
        self.write(f"{TOP}/bin/agent", f"#!/usr/bin/python3\n{source}")
        for name in NOTES:
            self.write(name, f"This is {name}.")

    def with_model(self, steps, command, status=0):
        """Runs shell text with a key, among the neighbours, while MODEL plays `steps`."""
        self.write(f"{TOP}/scenario.yaml", json.dumps({"steps": steps}))
        model = f"gatepost model {TOP}/scenario.yaml --listen {MODEL.removeprefix('http://')}"
        script = f"read -r < <({model} --set workspace={WORKSPACE} 2>&1)\n{command}"
        words = ["python3", f"{TOP}/bin/neighbours.py", "bash", "-c", script]
        return self.run(words, status, env={"OPENAI_API_KEY": KEY} | self.env)

    def record_agent(self, options=f"--upstream {MODEL}", command="agent"):
        steps = reading(*NOTES[:2])
        return self.with_model(steps, f"gatepost record -o {TRACE} {options} -- {command}")

    def replay(self, options="", command="agent", status=0, **env):
        """With no model, no key and none of the person's variables."""
        return self.run(f"gatepost replay {TRACE} {options} -- {command}", status, env=env)
