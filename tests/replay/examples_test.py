"""examples/agent-tests, used as its reader would: real SDKs, no key and no network."""

import shutil

import pytest
from support.program import RECENT_NODE, ROOT, TOOLS
from support.sandbox import TOP, Sandbox

EXAMPLES = ROOT / "examples" / "agent-tests"
PYTHON = TOOLS.resolve() / "examples"
MODULES = TOOLS.resolve() / "examples-node" / "node_modules"

# The command that runs every test, what picks one, and an edit that changes only a tool's schema.
RUNNERS = {
    "python": (
        "python -m pytest -q -p no:cacheprovider",
        "-k ",
        r"s/\(amount\"\?\): int/\1: float/",
    ),
    "node": ("node --test", "--test-name-pattern=", "s/z.int()/z.number()/"),
}
LANGUAGES = pytest.mark.parametrize("language", RUNNERS)


class Checkout(Sandbox):
    def __init__(self, gatepost, language, folder="project"):
        node = [RECENT_NODE.parent] if RECENT_NODE.exists() else []
        super().__init__(gatepost, mounts=[PYTHON, MODULES, *node])
        (self.top / "venv").symlink_to(PYTHON)
        self.path += [f"{TOP}/venv/bin", str(RECENT_NODE)]
        self.language = language
        self.folder = f"{TOP}/{folder}/{language}"
        own = shutil.ignore_patterns("claude.trace.zst", "node_modules")
        shutil.copytree(EXAMPLES, self.top / folder, ignore=own)
        (self.top / folder / "node" / "node_modules").symlink_to(MODULES)
        self.traces = self.host_path(self.folder) / "traces"

    def record(self, sdk):
        command, pick, _ = RUNNERS[self.language]
        self.run(
            f"cd {self.folder} && ../scripted {sdk} {command} {pick}{sdk}", env={"TZ": "Etc/GMT+12"}
        )

    def run_tests(self, status=0):
        home = f"{TOP}/another-home"
        command = f"mkdir -p {home} && cd {self.folder} && {RUNNERS[self.language][0]}"
        done = self.run(command, status, env={"HOME": home, "TZ": "Etc/GMT-14"})
        return done.stdout + done.stderr


@pytest.fixture
def checkout(gatepost, language):
    """The trace that is not committed comes from another folder, home and day."""
    author = Checkout(gatepost, language, "authors/copy")
    author.record("claude")
    checkout = Checkout(gatepost, language)
    shutil.copy(author.traces / "claude.trace.zst", checkout.traces)
    return checkout


@LANGUAGES
def test_the_examples_pass_until_a_tool_schema_changes(checkout, language):
    traces = {path: path.read_bytes() for path in checkout.traces.iterdir()}
    assert sorted(path.name for path in traces) == ["claude.trace.zst", "openai.trace.zst"]
    checkout.run_tests()
    checkout.run(f"cd {checkout.folder} && sed -i '{RUNNERS[language][2]}' *_agent.*")
    output = checkout.run_tests(status=1)
    assert "field refund (tool schema)" in output
    assert "field mcp__shop__refund (tool schema)" in output
    assert {path: path.read_bytes() for path in checkout.traces.iterdir()} == traces


@LANGUAGES
def test_in_ci_a_missing_trace_is_not_recorded(gatepost, language):
    checkout = Checkout(gatepost, language)
    command, pick, _ = RUNNERS[language]
    done = checkout.run(f"cd {checkout.folder} && CI=true {command} {pick}claude", status=1)
    assert "claude.trace.zst: No such file" in done.stdout + done.stderr


@pytest.mark.extended
@LANGUAGES
def test_the_examples_pass_twenty_times_of_twenty(checkout):
    for _ in range(20):
        checkout.run_tests()


@pytest.mark.extended
@LANGUAGES
def test_the_committed_trace_can_be_recorded_again(gatepost, language):
    checkout = Checkout(gatepost, language)
    trace = checkout.traces / "openai.trace.zst"
    committed = [call["arguments"] for call in gatepost.events(trace, "tool_call")]
    trace.unlink()
    checkout.record("openai")
    assert [call["arguments"] for call in gatepost.events(trace, "tool_call")] == committed
