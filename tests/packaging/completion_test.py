"""Tab, pressed in each real shell."""

import pytest
from support.terminal import Terminal

SHELLS = {
    "bash": "bash --norc",
    "zsh": "zsh -f",
    "fish": "fish --no-config",
}
SETUP = {
    "bash": "source {share}/bash-completion/completions/gatepost.bash",
    "zsh": "fpath+={share}/zsh/site-functions; autoload compinit; compinit -uD",
    "fish": "set fish_autosuggestion_enabled 0; source {share}/fish/*/gatepost.fish",
}
COMPLETED = {
    "bis": "bisect",
    "eval --rep": "eval --repeat",
    "eval --fail-on l": "eval --fail-on looser",
    "eval -t claude": "eval -t claude-code",
    "eval destructive/force": "eval destructive/force-push",
    "search --verdict den": "search --verdict denied",
    "ls --harness gem": "ls --harness gemini-cli",
    "show yester": "show yesterday.trace.zst",
    "tap m": "tap mcp",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_commands_options_values_and_files_complete(gatepost, prefix, shell):
    gatepost.write("yesterday.trace.zst", "")
    with Terminal(gatepost, columns=200) as terminal:
        terminal.type(f"{SHELLS[shell]}\n")
        terminal.type(SETUP[shell].format(share=prefix / "share") + "; echo loaded | tr l L\n")
        terminal.wait_for("Loaded")
        for typed, completed in COMPLETED.items():
            terminal.type(f"gatepost {typed}\t")
            terminal.wait_for(f"gatepost {completed}")
            terminal.press("C-u")
