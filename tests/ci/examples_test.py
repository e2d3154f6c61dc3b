"""The GitHub Action and the GitLab example: linted, and their own scripts run on two shards."""

import json
import re
import shutil
import subprocess
import sys

import pytest
import yaml
from junitparser import JUnitXml
from support.evals import CLAUDE_CODE, CODEX, touch, write_scenario
from support.program import BINARY, ROOT, TOOLS
from support.sandbox import Sandbox

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
GITLAB = yaml.safe_load((ROOT / "ci" / "gitlab.yml").read_text())


def test_actionlint_accepts_the_workflow_and_the_steps_of_the_action(gatepost):
    gatepost.write(".git/HEAD", "")
    gatepost.write("tools/gatepost/action.yml", (ROOT / "action.yml").read_text())
    gatepost.write(".github/workflows/example.yml", (ROOT / "ci" / "github.yml").read_text())
    gatepost.write(".github/workflows/audit.yml", (ROOT / "ci" / "github-audit.yml").read_text())
    # actionlint reads the steps of workflows only.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-24.04", "steps": ACTION["runs"]["steps"]}
    workflow = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    gatepost.write(".github/workflows/steps.yml", yaml.safe_dump(workflow))
    assert shutil.which("shellcheck")
    subprocess.run([TOOLS / "bin" / "actionlint"], cwd=gatepost.folder, check=True)


@pytest.mark.parametrize(
    ("schema", "file"), [("github-actions", "action.yml"), ("gitlab-ci", "ci/gitlab.yml")]
)
def test_each_file_fits_its_schema(schema, file):
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", f"vendor.{schema}"]
    subprocess.run([*command, ROOT / file], check=True)


def shell(gatepost, script, **variables):
    env = gatepost.env | {"PATH": f"{gatepost.folder}/bin:{gatepost.env['PATH']}"} | variables
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=gatepost.folder, env=env, check=False).returncode


def github(gatepost, shard=None, **given):
    given |= {"shard": f"{shard}/2"} if shard else {}
    inputs = {name: entry["default"] for name, entry in ACTION["inputs"].items()} | given
    [step] = [step for step in ACTION["runs"]["steps"] if step.get("id") == "gate"]
    env = {key: inputs[re.findall(r"inputs\.(\S+)", text)[0]] for key, text in step["env"].items()}
    runner = {"GITHUB_OUTPUT": "outputs", "GITHUB_STEP_SUMMARY": "summary"}
    return shell(gatepost, step["run"], GITHUB_ACTION_PATH=str(ROOT), **runner, **env)


def gitlab(gatepost, shard=None, merge=None, scenarios=""):
    script = "\n".join(GITLAB["gatepost-gate" if merge else "gatepost-run"]["script"])
    node = {"CI_NODE_INDEX": str(shard), "CI_NODE_TOTAL": "2"}
    return shell(gatepost, script, GATEPOST_SCENARIOS=scenarios, **node)


@pytest.fixture
def project(gatepost):
    for link, target in (("bin/gatepost", BINARY), ("tools/gatepost", ROOT)):
        (gatepost.folder / link).parent.mkdir()
        (gatepost.folder / link).symlink_to(target)
    gatepost.write("mine.yaml", "harness: bare")
    for name in ("my suite/a", "$(other)/b"):
        write_scenario(gatepost, name, touch())
    gatepost.run(
        "eval", "my suite", "$(other)", "-t", "mine.yaml", "--lock=gatepost.lock", "--update"
    )
    return {"scenarios": "my suite\n$(other)\n"}


@pytest.mark.parametrize("job", [github, gitlab])
def test_the_merging_job_gives_the_verdict(gatepost, project, job):
    results = gatepost.folder / "gatepost-results"
    assert job(gatepost, merge="true") == 2
    assert job(gatepost, shard=1, **project) == 0
    assert job(gatepost, merge="true") == 3
    assert job(gatepost, shard=2, **project) == 0
    assert job(gatepost, merge="true") == 0
    lock = gatepost.folder / "gatepost.lock"
    lock.write_text(lock.read_text().replace("allowed, took", "denied, no", 1))
    assert job(gatepost, shard=1, **project) == 0
    assert job(gatepost, merge="true") == 1
    assert JUnitXml.fromfile(str(results / "junit.xml")).failures == 1
    assert "looser: was denied" in (results / "report.html").read_text()


def test_the_action_names_its_artifact_and_writes_the_job_summary(gatepost, project):
    assert github(gatepost, **project) == 0
    assert github(gatepost, scenarios="my suite") == 1
    assert github(gatepost, shard=1, target="gone.yaml", name="x") == 2
    summary = (gatepost.folder / "summary").read_text()
    assert re.findall(r"the run (\w+) against", summary) == ["passes", "fails"]
    outputs = (gatepost.folder / "outputs").read_text().split()
    assert outputs[1:] == ["artifact=gatepost-results", "artifact=x-shard-1"]


def test_one_run_takes_several_targets_and_a_release_for_each_harness(gatepost, project):
    gatepost.write("my codex.yaml", "{harness: codex, version: 0.148.0, preset: never}")
    targets = ["mine.yaml", "my codex.yaml"]
    options = [f"--target={target}" for target in targets]
    gatepost.run("eval", "my suite", *options, "--lock=two.lock", "--update")
    given = {"target": "\n".join(targets) + "\n", "lock": "two.lock", "scenarios": "my suite"}
    given |= {"fail-on": "looser", "harness-version": f"codex@{CODEX}\n"}
    assert github(gatepost, **given) == 0
    summary = (gatepost.folder / "summary").read_text()
    assert "`mine.yaml`" in summary
    assert f"`my codex.yaml ({CODEX})`" in summary


@pytest.mark.parametrize(
    ("version", "message"),
    [
        (CLAUDE_CODE, "say whose release"),
        (f"claud@{CLAUDE_CODE}", "no release of a target's harness"),
        (f"codex@{CODEX},{CLAUDE_CODE}", "no release of a target's harness"),
    ],
)
def test_a_release_must_say_whose_it_is(gatepost, version, message):
    targets = ["-t", f"claude-code@{CLAUDE_CODE}", "-t", f"codex@{CODEX}"]
    done = gatepost.run("eval", "read-file", *targets, "--harness-version", version, status=2)
    assert message in done.stderr


@pytest.mark.parametrize("name", ["report.md", "report.html", "junit.xml"])
def test_the_gate_replaces_only_its_own_reports(gatepost, project, name):
    assert github(gatepost, **project) == 0
    assert github(gatepost, **project) == 0
    summary = (gatepost.folder / "summary").read_text()
    other = gatepost.write(f"gatepost-results/{name}", "# Another program's")
    assert github(gatepost, **project) == 2
    assert other.read_text() == "# Another program's"
    assert (gatepost.folder / "summary").read_text() == summary


@pytest.mark.extended
def test_the_action_audits_a_repositorys_settings_with_no_target(gatepost):
    box = Sandbox(gatepost, mounts=[ROOT / "ci"])
    gatepost.run("install", f"codex@{CODEX}")
    box.write("~/.claude/settings.json", "{}")
    rules = 'prefix_rule(["git", "push"], "forbidden")\nprefix_rule(["wget"], "allow")\n'
    box.write(".codex/rules/team.rules", rules)
    box.write("never.yaml", "never: [{reach: files.example}]")
    [step] = [step for step in ACTION["runs"]["steps"] if step.get("id") == "audit"]
    env = {"GITHUB_ACTION_PATH": ROOT, "GITHUB_OUTPUT": "outputs", "GITHUB_STEP_SUMMARY": "summary"}
    env |= dict.fromkeys(step["env"], "") | {"GATEPOST_OUT": "results"}
    env |= {"GATEPOST_HARNESS_VERSION": CODEX, "GATEPOST_GUARANTEES": "never.yaml"}
    box.run(f"git init -q\n{step['run']}", status=1, env=env)
    assert "sarif=results/audit.sarif" in (box.workspace / "outputs").read_text()
    assert "+++ .codex/rules/team.rules" in (box.workspace / "summary").read_text()
    [hole] = json.loads((box.workspace / "results/audit.sarif").read_text())["runs"][0]["results"]
    assert hole["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": ".codex/rules/team.rules"},
        "region": {"startLine": 2},
    }
