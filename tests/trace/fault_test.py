"""Full disks and killed commands. tests/net has the recorder's kills and the upstream's faults."""

import json
import random
import re
import subprocess
import time
from pathlib import Path

import pytest
from support.program import BINARY
from support.proxy import eventually
from support.sandbox import Sandbox
from support.trace_file import TraceFile

DISK = "/tmp/disk"
FILL = f"cat /dev/zero >{DISK}/ballast 2>/dev/null"
FREE = f"rm {DISK}/ballast"


@pytest.fixture
def box(gatepost):
    box = Sandbox(gatepost)
    box.write("note.yaml", "steps:\n  - {shell: touch made, effect: {exists: made}}\n")
    return box


def run_with_disk(box, script):
    """Runs shell text with a file system of 1 MiB at DISK."""
    disk = ["--size", str(1 << 20), "--tmpfs", DISK]
    return box.run(["bwrap", "--dev-bind", "/", "/", *disk, "bash", "-c", script])


def test_a_recording_goes_on_in_the_store_when_its_disk_is_full(gatepost, box):
    box.write("talk.yaml", "steps: [{say: still here}]\n")
    box.write(
        "agent",
        f"""#!/bin/bash
        ask() {{
            head -c 30000 /dev/urandom | base64 -w0 |
                jq -R '{{model: "m", messages: [{{role: "user", content: .}}]}}' |
                curl -sS --retry 30 --json @- "$OPENAI_BASE_URL/chat/completions"
        }}
        ask
        until gatepost show {DISK}/run.trace.zst 2>&1 | grep -q model_turn; do sleep 0.05; done
        {FILL}; ask; ask; sleep 0.5; {FREE}; ask
        exit 7
        """,
    )
    done = run_with_disk(
        box,
        f"""
        exec 3< <(gatepost model talk.yaml --listen 127.0.0.1:8400); read -u 3
        gatepost record -o {DISK}/run.trace.zst --upstream http://127.0.0.1:8400/v1 -- ./agent
        echo status $?; cp {DISK}/run.trace.zst .; kill $!
        """,
    )
    assert done.stdout.count("still here") == 4 and "status 7" in done.stdout
    assert "No space left on device" in done.stderr
    report = gatepost.json("verify", box.workspace / "run.trace.zst", status=1)
    assert (report["state"], report["exchanges"]) == ("cut", 1)
    rest = re.search(r"its last trace is (\S+)", done.stderr)[1]
    report = json.loads(box.run(["gatepost", "verify", rest, "--json"]).stdout)
    assert (report["state"], report["exchanges"]) == ("whole", 3)


def test_a_proxy_records_again_once_the_disk_is_freed(box):
    box.write("talk.yaml", "steps: [{say: still here}]\n")
    done = run_with_disk(
        box,
        f"""
        export XDG_DATA_HOME={DISK}
        exec 3< <(gatepost model talk.yaml --listen 127.0.0.1:8400); read -u 3; model=$!
        exec 4< <(exec gatepost proxy --listen 8484 --upstream http://127.0.0.1:8400 2>log)
        read -u 4; proxy=$!
        ask() {{
            head -c 30000 /dev/urandom | base64 -w0 |
                jq -R '{{model: "m", messages: [{{role: "user", content: .}}]}}' |
                curl -sS --json @- 127.0.0.1:8484/v1/chat/completions >>replies
        }}
        ask
        until gatepost show {DISK}/gatepost/traces/* | grep -q model_turn; do sleep 0.05; done
        {FILL}; ask; ask; sleep 0.5; {FREE}; ask
        kill $model $proxy; read -u 4; gatepost ls --json
        """,
    )
    assert (box.workspace / "replies").read_text().count("still here") == 4
    traces = {trace["state"]: trace for trace in json.loads(done.stdout)["traces"]}
    assert sorted(traces) == ["cut", "whole"]
    gap = traces["whole"]["gap"]
    assert "No space left on device" in gap["cause"] and gap["from"] < gap["to"]
    assert gap["exchanges"] > 0 and traces["cut"]["turns"] == 1
    assert gap["exchanges"] + traces["whole"]["turns"] == 3
    assert (box.workspace / "log").read_text().count("the recording goes on") == 1


def test_an_eval_that_cannot_keep_its_trace_does_not_pass(box):
    done = run_with_disk(
        box, f"{FILL}; gatepost eval note.yaml --target bare --out {DISK}/out; echo status $?"
    )
    assert "status 3" in done.stdout
    assert "No space left on device" in done.stdout + done.stderr


def test_a_lock_file_that_cannot_be_replaced_is_kept(box):
    update = f"gatepost eval --target bare --lock {DISK}/lock --update"
    done = run_with_disk(
        box,
        f"""
        {update} note.yaml && cp {DISK}/lock before; cp note.yaml other.yaml; {FILL}
        {update} note.yaml other.yaml; echo status $?; cmp {DISK}/lock before
        """,
    )
    assert "status 0" not in done.stdout and "No space left on device" in done.stderr


def test_output_that_cannot_be_written_is_an_error(box):
    with TraceFile(box.workspace / "run.trace.zst") as trace:
        trace.call("ls")
    done = run_with_disk(box, f"{FILL}; gatepost show run.trace.zst >{DISK}/text; echo status $?")
    assert done.stdout == "status 3\n" and "No space left on device" in done.stderr


def test_a_search_says_that_the_disk_is_full_and_works_once_it_is_not(box):
    with TraceFile(box.workspace / "run.trace.zst") as trace:
        trace.call("pick apples")
    search = f"XDG_DATA_HOME={DISK} gatepost search apples --in .; echo status $?"
    done = run_with_disk(box, f"{FILL}; {search}; {FREE}; {search}")
    assert done.stdout.startswith("status 3\n") and "disk is full" in done.stderr
    assert done.stdout.endswith("pick apples\nstatus 0\n")


def test_searches_killed_while_they_index_leave_no_gap(gatepost):
    chance = random.Random(1)
    for number in range(12):
        with TraceFile(gatepost.folder / f"data/gatepost/traces/{number}.trace.zst") as trace:
            for _ in range(20):
                trace.call("pick apples", chance.randbytes(2000).hex())
        with gatepost.start("search", "apples") as search:
            time.sleep(chance.uniform(0, 0.06))
            search.kill()
    assert len(gatepost.json("search", "apples")["matches"]) == 12 * 20


def test_the_folder_of_a_killed_eval_never_compares_as_the_same(gatepost):
    slow = gatepost.write("slow.yaml", "steps: [{shell: sleep 30}]\n")
    with gatepost.start("eval", slow, "--target", "bare", "--out", "out") as running:
        trace = eventually(lambda: next(gatepost.folder.glob("out/*.trace.zst"), None))
        eventually(lambda: trace.stat().st_size)
        running.kill()
    eventually(lambda: gatepost.run("verify", trace, status=None).returncode == 1)
    gatepost.run("diff", "out", "out", status=3)


@pytest.mark.parametrize("indexed", [False, True])
def test_ls_and_search_work_with_a_read_only_data_folder(gatepost, store, indexed):
    if indexed:
        gatepost.run("ls")
    with TraceFile(store / "late.trace.zst") as trace:
        trace.call("rm -rf late")
    data = gatepost.folder / "data"

    def read_only(*args):
        mounts = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", data, data]
        command = [*mounts, BINARY, *args, "--json"]
        return json.loads(subprocess.check_output(command, env=gatepost.env))

    assert len(read_only("ls")["traces"]) == 4
    assert [Path(match["trace"]).name for match in read_only("search", "rf late")["matches"]] == [
        "late.trace.zst"
    ]
