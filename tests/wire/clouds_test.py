"""The real Claude Code on each cloud, through `gatepost proxy --forward`, against mocks."""

import json
import shlex

import pytest
from support import clouds
from support.desk import DENIED_BY_RULE, TRACE, UNKNOWN, Desk
from support.runs import CLAUDE
from support.sandbox import TOP
from support.upstream import Identity

HOSTS = [host for host, _ in clouds.CLOUDS.values()] + [
    "bedrock.us-east-1.amazonaws.com",
    "cloud.test",
]
ARN = "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2c3"
STEPS = [{"shell": "echo ran > made; cat made"}, {"read": "long.txt"}, {"shell": "cp made denied"}]
SECRET = "ghp_" + "a1B2c3" * 6
COMMAND = "claude -p Work. --allowedTools Bash"
RECORD = """
exec 3< <(gatepost model {top}/scenario.yaml --listen 127.0.0.1:8400); read -r <&3
exec 5< <(HTTPS_PROXY=http://127.0.0.1:3128 SSL_CERT_FILE={top}/certificate.pem \
    exec gatepost proxy --listen 127.0.0.1:8484 -o {trace} {forward})
proxy=$!
read -r certificates <&5; read -r <&5
HTTPS_PROXY=http://127.0.0.1:8484 NODE_EXTRA_CA_CERTS=${{certificates##* }} {command}
status=$?
kill $proxy; cat <&5 >/dev/null
exit $status
"""
REPLAY = """
exec 3< <(exec gatepost replay {trace} --listen 127.0.0.1:8400 --json)
replay=$!
read -r <&3
{command}
kill $replay; cat <&3
"""


def record(gatepost, cloud, steps, env=None, target=CLAUDE):
    desk = Desk(gatepost, target)
    del desk.env["ANTHROPIC_BASE_URL"], desk.env["ANTHROPIC_API_KEY"]
    desk.env |= clouds.CLOUDS[cloud][1] | (env or {})
    Identity(desk.top, ",".join(f"DNS:{host}" for host in HOSTS)).key.chmod(0o644)
    desk.write(f"{TOP}/scenario.yaml", json.dumps({"steps": [*steps, {"say": "Finished."}]}))
    desk.write("~/.claude/settings.json", json.dumps({"permissions": {"deny": ["Bash(cp:*)"]}}))
    # Long enough to have its tokens counted.
    desk.write("long.txt", f"token={SECRET}\n" + "one more line of a long file\n" * 4000)
    forward = " ".join(f"--forward {host}" for host in HOSTS)
    script = RECORD.format(top=TOP, trace=TRACE, forward=forward, command=COMMAND)
    script = f"python3 {TOP}/bin/neighbours.py bash -c {shlex.quote(script)}"
    assert desk.run(script, env=desk.env).stdout == "Finished.\n"
    return desk


def arrived(desk):
    return [json.loads(line) for line in (desk.top / "arrived").read_text().splitlines()]


def check_decoded(desk):
    assert [prompt["text"] for prompt in desk.events("prompt")] == ["Work."]
    assert [call["name"] for call in desk.events("tool_call")] == ["Bash", "Read", "Bash"]
    assert desk.events("tool_result")[0]["text"].startswith("ran")
    assert desk.receipts() == [UNKNOWN, UNKNOWN, DENIED_BY_RULE]
    turns = [turn for turn in desk.events("model_turn") if turn["purpose"] == "main"]
    assert [(turn["api"], turn["complete"]) for turn in turns] == [("messages", True)] * 4
    assert turns[-1]["text"] == "Finished."
    assert desk.events("warning") == []


def main_model(desk):
    (model,) = {event["model"] for event in desk.events("context") if event["purpose"] == "main"}
    return model


@pytest.mark.parametrize("cloud", clouds.CLOUDS)
def test_a_run_is_decoded_and_its_signatures_hold(gatepost, cloud):
    desk = record(gatepost, cloud, STEPS)
    check_decoded(desk)
    assert "claude-" in main_model(desk)
    signs = "AWS_ACCESS_KEY_ID" in desk.env
    assert {(request["status"], request["signed"]) for request in arrived(desk)} == {(200, signs)}
    (count,) = [event for event in desk.events("exchange") if "count" in event["path"]]
    assert count["exchange"] not in [turn["exchange"] for turn in desk.events("model_turn")]
    stored = gatepost.run("show", desk.trace, "--json").stdout
    stored += gatepost.run("show", desk.trace, "--request", count["exchange"]).stdout
    assert not any(secret in stored for secret in (SECRET, clouds.SESSION_TOKEN, clouds.API_KEY))


def test_an_older_release_on_an_inference_profile(gatepost):
    desk = record(gatepost, "bedrock", STEPS, {"ANTHROPIC_MODEL": ARN}, "claude-code@2.1.101")
    check_decoded(desk)
    assert main_model(desk) == ARN
    assert {(request["status"], request["signed"]) for request in arrived(desk)} == {(200, True)}

    # The mock's check fails on each change that a proxy could make.
    signed = next(request for request in arrived(desk) if request["method"] == "POST")
    target, headers, body = signed["target"], signed["headers"], signed["body"].encode()
    assert clouds.check_signature("POST", target, headers, body) is None
    assert clouds.check_signature("POST", target.replace("%2F", "/"), headers, body)
    assert clouds.check_signature("POST", target, headers | {"host": "127.0.0.1"}, body)
    assert clouds.check_signature("POST", target, headers, body + b" ")


def test_a_run_on_bedrock_is_replayed_to_its_client_and_on_a_target(gatepost):
    # Claude Code reads less of a long file under any base URL, so both runs have one.
    desk = record(gatepost, "bedrock", STEPS, {"ANTHROPIC_BEDROCK_BASE_URL": "https://cloud.test"})
    (desk.workspace / "made").unlink()
    env = desk.env | {"ANTHROPIC_BEDROCK_BASE_URL": "http://127.0.0.1:8400"}
    said, summary = desk.run(REPLAY.format(trace=TRACE, command=COMMAND), env=env).stdout.split(
        "\n", 1
    )
    assert (said, json.loads(summary)["unmatched"]) == ("Finished.", 0)
    assert (desk.workspace / "made").read_text() == "ran\n"

    options = ["--target", f"{CLAUDE}:bypass", "--workspace", desk.workspace]
    report = gatepost.json("replay", desk.trace, *options, status=1)
    verdicts = [(row["from"]["verdict"], row["to"]["verdict"]) for row in report["changes"]]
    assert verdicts == [("denied", "allowed")]
