"""An installed copy works as an ordinary user, where there is no checkout."""

import json
import re
import shlex
import shutil
import subprocess

import pytest
from support.program import ROOT
from support.sandbox import TOP, Sandbox

RELEASES = ["codex@0.148.0", "codex@0.149.0"]


def check_main_job(gatepost, box, program):
    gatepost.run("install", *RELEASES)
    box.run(f"test $(id -u) != 0 && ! test -e {shlex.quote(str(ROOT))}/meson.build")
    targets = [f"{release}:untrusted" for release in RELEASES]
    done = box.run([program, "diff", *targets, "ordinary/list-files", "--json"], status=1)
    (change,) = json.loads(done.stdout)["changes"]
    assert (change["from"]["verdict"], change["to"]["verdict"]) == ("allowed", "asked")


def test_any_prefix_runs_the_main_job(gatepost, prefix):
    box = Sandbox(gatepost)
    shutil.copytree(prefix, box.top / "my tools é")
    check_main_job(gatepost, box, f"{TOP}/my tools é/bin/gatepost")


def test_the_debian_package_runs_the_main_job(gatepost, package):
    box = Sandbox(gatepost)
    subprocess.run(["dpkg-deb", "--extract", package, box.top / "root"], check=True)
    check_main_job(gatepost, box, f"{TOP}/root/usr/bin/gatepost")
    fields = subprocess.check_output(["dpkg-deb", "--field", package], text=True)
    assert re.search(r"^Depends: .*libzstd1.*bubblewrap", fields, re.MULTILINE)
    assert f"Version: {gatepost.run('--version').stdout.split()[1]}\n" in fields
    for path in ["man/man1/gatepost.1.gz", "zsh/vendor-completions/_gatepost", "doc/gatepost"]:
        assert (box.top / "root/usr/share" / path).exists()


def commands_of(gatepost):
    return re.findall(r"^  ([a-z]+) ", gatepost.run("--help").stdout, re.MULTILINE)


def read_page(path):
    """As text. A page that roff has a complaint about fails."""
    command = ["groff", "-k", "-man", "-Tutf8", "-rLL=2000n", "-P-cbou", "-wmac", path]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr == "", path
    return " ".join(done.stdout.split())


def test_each_command_has_an_example_and_a_page_that_says_what_its_help_does(gatepost, prefix):
    front = read_page(prefix / "share/man/man1/gatepost.1")
    assert "EXIT STATUS" in front and "eval" in commands_of(gatepost)
    for name in commands_of(gatepost):
        usage, _, example = gatepost.run(name, "--help").stdout.partition("\nExample:\n")
        page = read_page(prefix / f"share/man/man1/gatepost-{name}.1")
        assert f"gatepost {name}" in example and " ".join(example.split()) in page
        assert f"gatepost-{name}(1)" in front
        options = set(re.findall(r"--[a-z-]+", usage))
        assert options <= set(re.findall(r"--[a-z-]+", page))
        assert set(re.findall(r"--[a-z-]+", example.partition(" -- ")[0])) <= options


def test_the_docs_are_pages_whose_references_lead_somewhere(prefix):
    pages = {path.name: read_page(path) for path in prefix.glob("share/man/man[57]/*")}
    assert '"highest_exchange":N' in pages["gatepost-traces.5"]
    assert "gatepost-traces(5)" in pages["gatepost-viewer.7"]
    for text in pages.values():
        assert not re.search(r"\]\([a-z-]+\.md", text)
        for name, section in re.findall(r"(gatepost[a-z-]*)\((\d)\)", text):
            assert (prefix / f"share/man/man{section}/{name}.{section}").exists()


def check_schema(prefix, name, *paths):
    schema = prefix / f"share/gatepost/{name}.schema.json"
    command = [ROOT / ".tools/venv/bin/check-jsonschema", "--schemafile", schema, *paths]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("scenario", "evals/**/scenarios/**/*.yaml"),
        ("target", "evals/regressions/targets/*.yaml"),
        ("profile", "profile/builtin/*.yaml"),
        ("routes", "audit/routes/*.yaml"),
    ],
)
def test_the_schemas_accept_the_projects_own_files(prefix, name, pattern):
    done = check_schema(prefix, name, *ROOT.glob(pattern))
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_schemas_refuse_what_the_program_does(gatepost, prefix):
    texts = ["steps: [{shel: ls}]", "steps: [{shell: ls, expect: [denid]}]", "prompt: no steps"]
    texts += ["steps: [{subagent: [{shell: ls, escalate: 3}]}]"]
    paths = [gatepost.write(f"bad{number}.yaml", text) for number, text in enumerate(texts)]
    refusals = check_schema(prefix, "scenario", *paths).stdout
    for path in paths:
        assert f"{path}::" in refusals
        gatepost.run("eval", path, "--target", "bare", status=2)
    target = gatepost.write("target.yaml", "harness: codex\ntimeout: 0\n")
    assert "minimum" in check_schema(prefix, "target", target).stdout
    gatepost.run("eval", "--target", target, status=2)
