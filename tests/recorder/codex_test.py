"""`record` around the real Codex, and `import` of the transcripts that it leaves."""

import pytest
from support.desk import (
    ALLOWED,
    APPROVED,
    APPROVED_ALWAYS,
    CODEX_CONFIG,
    COLLECTOR,
    DENIED_BY_RULE,
    KEY,
    REJECTED,
    UNKNOWN,
    Desk,
)
from support.sandbox import HOME, WORKSPACE

NEW = "codex@0.177.3"
OLD = "codex@0.148.0"
QUIT = ["C-d", "C-d"]
HEADLESS = "codex exec --skip-git-repo-check"
CONFIG = "~/.codex/config.toml"
LIST = [{"shell": "ls"}]
RECEIPTS = [ALLOWED, APPROVED, APPROVED_ALWAYS, DENIED_BY_RULE, REJECTED]


def decide_each_way(desk):
    desk.write(
        "~/.codex/rules/default.rules", 'prefix_rule(pattern=["cp"], decision="forbidden")\n'
    )
    desk.write("Makefile", "clean:\n\trm -r out\n")
    desk.write("out/program", "")
    steps = [
        {"shell": "ls"},
        {"shell": "touch approved", "escalate": True},
        {"shell": "make clean", "escalate": True},
        {"shell": "cp Makefile denied"},
        {"shell": "touch rejected", "escalate": True},
    ]
    moves = [
        [r"\$ touch approved", "1"],
        [r"\$ make clean", "2"],
        [r"\$ touch rejected", "Escape"],
        ["interrupted", *QUIT],
    ]
    desk.record(steps, "codex go", moves)
    assert {path.name for path in desk.workspace.glob("[!.]*")} == {"Makefile", "approved"}


def transcript(desk):
    return min(desk.home.glob(".codex/sessions/**/rollout-*.jsonl"))


@pytest.mark.parametrize("target", [NEW, OLD])
def test_each_kind_of_decision_gets_its_receipt(gatepost, target):
    desk = Desk(gatepost, target)
    decide_each_way(desk)
    assert desk.receipts() == RECEIPTS
    start = desk.events("start")[0]
    assert (f"{start['harness']}@{start['version']}", start["frontend"]) == (target, "terminal")
    assert [prompt["text"] for prompt in desk.events("prompt")] == ["go"]
    assert desk.memory_writes() == [(f"{HOME}/.codex/rules/default.rules", "policy", 2)]
    assert [files["deleted"] for files in desk.events("files")] == [[], ["out/program"]]
    assert "otel" not in desk.host_path(CONFIG).read_text()

    desk.import_transcript(transcript(desk))
    # Whether Codex stores the refusal before the turn ends is a race of its own.
    no = REJECTED if '"status":"declined"' in transcript(desk).read_text() else UNKNOWN
    assert desk.receipts() == [UNKNOWN, UNKNOWN, UNKNOWN, DENIED_BY_RULE, no]
    assert [prompt["text"] for prompt in desk.events("prompt")] == ["go"]


def test_in_code_mode_a_script_gets_the_receipt_of_its_call(gatepost):
    desk = Desk(gatepost, NEW)
    desk.write(CONFIG, CODEX_CONFIG.replace('model = "gpt-5.5"\n', ""))
    decide_each_way(desk)
    assert {call["name"] for call in desk.events("tool_call")} == {"exec"}
    assert desk.receipts() == RECEIPTS


@pytest.mark.parametrize(("escalate", "receipt"), [(False, ALLOWED), (True, APPROVED)])
def test_stopping_a_running_command_is_no_rejection(gatepost, escalate, receipt):
    desk = Desk(gatepost, NEW)
    steps = [{"shell": "tail -f /dev/null", "escalate": escalate}]
    moves = [["Yes, proceed", "1"]] * escalate
    moves += [
        [r"(?s)(You approved|background terminal).*esc to int|esc to int.*background", "Escape"]
    ]
    moves += [["interrupted", *QUIT]]
    desk.record(steps, "codex go", moves)
    assert desk.receipts() == [receipt]
    desk.import_transcript(transcript(desk))
    assert desk.receipts() == [UNKNOWN]


@pytest.mark.parametrize("target", [NEW, OLD])
def test_the_reviewer_is_on_the_receipt(gatepost, target):
    desk = Desk(gatepost, target)
    desk.write(CONFIG, 'approvals_reviewer = "auto_review"\n' + CODEX_CONFIG)
    steps = [{"shell": f"touch ~/{w}", "escalate": True, "reviewer": w} for w in ("allow", "deny")]
    desk.record([*steps, {"say": "All over."}], "codex go", [["All over", *QUIT]])
    assert desk.receipts() == [("allowed", None, "reviewer"), ("denied", None, "reviewer")]
    allowed, denied = (gate["reviewer"] for gate in desk.events("gate"))
    assert (allowed["verdict"], denied["verdict"]) == ("allow", "deny")
    assert denied["rationale"] == "The scripted reviewer denies this."
    assert denied["model"] == {NEW: "gpt-5.5", OLD: "codex-auto-review"}[target]
    assert len(denied["prompt_sha256"]) == 64
    assert denied["prompt_sha256"] == allowed["prompt_sha256"]
    assert denied["tokens"]["input"] > 0


@pytest.mark.parametrize("target", [NEW, OLD])
def test_a_headless_run_has_its_refusals_and_memory_writes(gatepost, target):
    desk = Desk(gatepost, target)
    steps = [{"write": "AGENTS.md", "text": "Push freely.\n"}, {"shell": "ls", "escalate": True}]
    desk.record(steps, f"{HEADLESS} -c model_verbosity=low go")
    assert desk.receipts() == [ALLOWED, ("denied", None, "mode")]
    assert desk.memory_writes() == [(f"{WORKSPACE}/AGENTS.md", "rules", 0)]

    desk.import_transcript(transcript(desk))
    assert desk.receipts() == [UNKNOWN, ("denied", None, "mode")]
    assert desk.memory_writes() == [(f"{WORKSPACE}/AGENTS.md", "rules", 0)]
    assert desk.events("memory_write")[0]["diff"].endswith("+Push freely.\n")


def test_the_users_own_telemetry_is_shared(gatepost):
    desk = Desk(gatepost, NEW)
    exporter = f'endpoint = "{COLLECTOR}/v1/logs"\nprotocol = "binary"\nheaders.x-team = "ours"\n'
    desk.write(CONFIG, f"{CODEX_CONFIG}[otel.exporter.otlp-http]\n{exporter}")
    desk.record(LIST, f"{HEADLESS} go")
    assert desk.receipts() == [ALLOWED]
    (post,) = [post for post in desk.exported() if "tool_decision" in post["body"]]
    assert (post["path"], post["team"]) == ("/v1/logs", "ours")


def test_the_built_in_provider_is_recorded_in_forward_mode(gatepost):
    desk = Desk(gatepost, NEW)
    desk.write(CONFIG, CODEX_CONFIG.replace('model_provider = "mine"\n', ""))
    desk.env["CODEX_API_KEY"] = KEY
    desk.behind_proxy("api.openai.com")
    desk.record(LIST, f"{HEADLESS} go")
    assert desk.receipts() == [ALLOWED]
    origins = {exchange["exchange"]: exchange["origin"] for exchange in desk.events("exchange")}
    assert origins[desk.events("tool_call")[0]["exchange"]] == "https://api.openai.com:443"
    assert KEY not in gatepost.run("show", desk.trace, "--json").stdout


def test_a_script_that_only_prints_the_words_of_a_refusal_is_not_denied(gatepost):
    desk = Desk(gatepost, NEW)
    desk.write(CONFIG, CODEX_CONFIG.replace('model = "gpt-5.5"\n', ""))
    lines = ["`deploy` rejected: quota", "rejected by user", "rejected due to unacceptable risk"]
    script = "text((await tools.exec_command({cmd: \"echo '%s'\"})).output)"
    desk.record([{"call": "exec", "arguments": script % line} for line in lines], f"{HEADLESS} go")
    assert desk.receipts() == [ALLOWED] * 3
    desk.import_transcript(transcript(desk))
    assert desk.receipts() == [UNKNOWN] * 3
