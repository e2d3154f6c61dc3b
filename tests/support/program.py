"""Runs the built program as a user would, away from the user's own files."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("GATEPOST_BINARY", ROOT / "build" / "gatepost"))
TOOLS = ROOT / ".tools"
CORPUS = ROOT.parent / "shared" / "corpus" / "exchanges.jsonl.zst"

# Installed harnesses are large, so every test shares the user's cache of them.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")

# scripts/test installs this where the system's Node.js is too old for some harnesses.
RECENT_NODE = TOOLS / "nodejs" / "bin"
PATH = f"{RECENT_NODE}:/usr/bin:/bin" if RECENT_NODE.exists() else "/usr/bin:/bin"

# What a package manager needs to reach its registry. Nothing else is passed on.
REGISTRY_VARIABLES = ("npm_config_", "pip_", "conda_", "mamba_", "ssl_cert_", "node_extra_ca_")
PROXY_VARIABLES = ("http_proxy", "https_proxy", "no_proxy")

# Under scripts/instrumented: "sanitize" or "coverage", and the settings that go with it.
INSTRUMENTED = os.environ.get("GATEPOST_INSTRUMENTED")
INSTRUMENT_ENV = {
    name: os.environ[name] for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "G_SLICE") if INSTRUMENTED
}


class Gatepost:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.env = {
            name: value
            for name, value in os.environ.items()
            if name.lower().startswith(REGISTRY_VARIABLES) or name.lower() in PROXY_VARIABLES
        }
        self.env.setdefault("NPM_CONFIG_USERCONFIG", str(Path.home() / ".npmrc"))
        self.env |= {"PATH": PATH, "LANG": "C.UTF-8", "XDG_CACHE_HOME": str(CACHE)}
        self.env |= INSTRUMENT_ENV
        for variable, name in (("HOME", "home"), ("XDG_DATA_HOME", "data"), ("TMPDIR", "tmp")):
            (self.folder / name).mkdir(exist_ok=True)
            self.env[variable] = str(self.folder / name)

    def write(self, name, text):
        """Writes a file in the working folder and returns its path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def start(self, *args, env=None, **options):
        """Starts the program; the caller ends it."""
        defaults = {"cwd": self.folder, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [BINARY, *map(str, args)],
            env=self.env | (env or {}),
            **({"text": True} | defaults | options),
        )

    def run(self, *args, status=0, env=None, timeout=900, **options):
        """Runs the program to its end and checks the exit status, unless that is None."""
        done = subprocess.run(
            [BINARY, *map(str, args)],
            env=self.env | (env or {}),
            capture_output=True,
            timeout=timeout,
            check=False,
            **({"text": True, "cwd": self.folder} | options),
        )
        assert status is None or done.returncode == status, (
            f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        )
        return done

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def events(self, trace, kind=None):
        """The events of a trace, or those of one kind."""
        lines = self.run("show", trace, "--json").stdout.split("\n")
        events = [json.loads(line) for line in lines if line]
        return [event for event in events if kind in (None, event["kind"])]
