"""Files past a limit are refused, in little memory."""

import resource

import pytest
from support.program import INSTRUMENTED

CAP_BYTES = 200 << 20
DOUBLINGS = "".join(f"      a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
CALL = "steps:\n  - call: tool\n    arguments:\n"
EXCESSES = {
    "aliases": (f"{CALL}      a0: &a0 x\n{DOUBLINGS}", "values"),
    "long aliases": (f"{CALL}      a0: &a0 {'x' * 1_000_000}\n{DOUBLINGS}", "64 MiB"),
    "nesting": (f"{CALL}      a: {'[' * 1_000_000}", "64"),
    "values": (f"{CALL}      a: [{'1,' * 8_000_000}]", "values"),
    "size": ("#" * (17 << 20), "16 MiB"),
}


@pytest.mark.parametrize("excess", EXCESSES)
def test_a_file_past_a_limit_is_refused(gatepost, excess):
    def cap():
        if INSTRUMENTED != "sanitize":  # AddressSanitizer cannot start under the cap.
            resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))

    text, words = EXCESSES[excess]
    gatepost.write("case.yaml", text)
    done = gatepost.run("eval", "case.yaml", "-t", "bare", status=2, preexec_fn=cap, timeout=120)
    assert "case.yaml" in done.stderr
    assert words in done.stderr
