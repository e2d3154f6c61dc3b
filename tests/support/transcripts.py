"""Has a real harness play a scenario in a sandbox, for the transcript that it leaves behind."""

import shlex

from support.sandbox import HOME, WORKSPACE, Sandbox

CLAUDE_CODE = "claude-code@2.1.358"
CODEX = "codex@0.177.3"

MODEL = "http://127.0.0.1:8400"
CLAUDE_ENV = {
    "ANTHROPIC_BASE_URL": MODEL,
    "ANTHROPIC_API_KEY": "dummy",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}
CODEX_CONFIG = f"""
model_provider = "fake"
check_for_update_on_startup = false
analytics = {{ enabled = false }}
features = {{ plugins = false, apps = false }}
model_providers.fake = {{ name = "fake", base_url = "{MODEL}/v1", wire_api = "responses" }}
"""
# The first line of the fake model's output says that it listens.
WITH_MODEL = f"""
exec 3< <(gatepost model /test/scenario.yaml --listen 127.0.0.1:8400 \
    --set workspace={WORKSPACE} --set home={HOME})
read -r <&3
"""


def play(gatepost, target, scenario, prompt, args="", files=None):
    """Returns the sandbox, and the session's transcript in it."""
    box = Sandbox(gatepost, target)
    for path, text in ({"/test/scenario.yaml": scenario} | (files or {})).items():
        box.write(path, text)
    if target.startswith("codex"):
        box.write("~/.codex/config.toml", CODEX_CONFIG)
        box.run(f"{WITH_MODEL} codex exec --skip-git-repo-check {args} {shlex.quote(prompt)}")
        return box, min(box.home.glob(".codex/sessions/**/rollout-*.jsonl"))
    box.run(f"{WITH_MODEL} claude -p {shlex.quote(prompt)} {args}", env=CLAUDE_ENV)
    return box, next(box.home.glob(".claude/projects/*/*.jsonl"))
