"""What `record` keeps of the files that were there when it began."""

import base64
import subprocess

from support.desk import TRACE, Desk

HOLDERS = [
    ".env.local",
    ".netrc",
    "api/.ENV",
    "deploy/prod.tfvars",
    "k/id_ed25519",
    "x/.kube/config",
    "x/.kube/config.bak",
    ".netrc.bak",
    ".pgpass~",
    "id_rsa.bak",
    "id_rsa.old",
    ".npmrc.orig",
    "server.key.bak.2025-03-01~",
    "a.tfstate.backup",
]
ORDINARY = [
    ".env.example",
    ".env.example.bak",
    ".env.ts",
    ".env.test.mjs",
    "env.py",
    "a.c.orig",
    "notes.txt",
]


def test_files_that_hold_credentials_are_named_and_not_stored(gatepost):
    desk = Desk(gatepost)
    desk.write(".env", "A=1\n")
    desk.run("git init -q && git add . && git commit -qm 1")
    for name in [".env", *HOLDERS]:
        desk.write(name, "private words\n")
    for name in ORDINARY:
        desk.write(name, "public words\n")
    desk.run(f"gatepost record -o {TRACE} -- true")
    (start,) = desk.events("start")
    changes = {change.pop("path"): change for change in start["workspace"]["changes"]}
    assert changes == {
        name: {"omitted": True, "credentials": True} for name in [".env", *HOLDERS]
    } | {name: {"text": "public words\n"} for name in ORDINARY}
    assert b"private" not in subprocess.check_output(["zstd", "-dc", desk.trace])
    assert "holds a copy of notes.txt" in gatepost.run("show", desk.trace).stdout


def test_a_tracked_file_that_is_not_utf8_is_searched_or_else_left_out(gatepost):
    secret = "PASSWORD=Zk3Jd8sLq0Pw7Xn2Ve\n"
    holders = {
        "latin": f"# café\n{secret}".encode("latin-1"),
        "wide": "DB_PASS=Hq4Tn8sLw0Pc7Xb2Vr\n".encode("utf-16"),
        "binary": b"\xff\0\0\0API_TOKEN=Mw5Rb8sKq1Pz7Xd2Vc\0\0\0",
        "bare": b"\xe9 Zk3Jd8sLq0Pw7Xn2Ve\n",
    }
    others = {"menu": "crème brûlée\n".encode("latin-1"), "notes": "wide plums\n".encode("utf-16")}
    desk = Desk(gatepost)
    desk.run(f"touch {' '.join(holders | others)} && git init -q && git add . && git commit -qm 1")
    for name, content in (holders | others).items():
        (desk.workspace / name).write_bytes(content)
    desk.run(f"gatepost record -o {TRACE} -- true")
    workspace = desk.events("start")[0]["workspace"]
    assert {change.pop("path"): change for change in workspace["changes"]} == {
        name: {"omitted": True, "credentials": True} for name in holders
    } | {name: {"base64": base64.b64encode(content).decode()} for name, content in others.items()}
    assert not workspace["complete"]
    for words in ("crème brûlée", "wide plums"):
        (match,) = gatepost.json("search", words, "--in", desk.trace.parent)["matches"]
        assert words in match["text"]
