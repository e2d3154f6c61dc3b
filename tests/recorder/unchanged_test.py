"""Each real harness, run with and without `record` in one network set-up after another, must make
the same decisions, leave the same files and send the same requests to the same servers."""

import base64
import json
import re
import subprocess
from dataclasses import dataclass, field

import pytest
from support import clouds
from support.desk import (
    AUTHORITY,
    CLAUDE_STATE,
    CODEX_CONFIG,
    GEMINI_SETTINGS,
    KEY,
    MODEL,
    OPENCODE_CONFIG,
    PROXY,
    TRACE,
    Desk,
)
from support.sandbox import TOP, WORKSPACE

CLAUDE = "claude-code@2.1.358"
OLD_CLAUDE = "claude-code@2.1.101"
CODEX = "codex@0.177.3"
GEMINI = "gemini-cli@0.72.0"
OPENCODE = "opencode@1.19.5"
HARNESSES = [CLAUDE, OLD_CLAUDE, CODEX, GEMINI, OPENCODE]

PLAIN = "http://gw.corp.test:4000"
SECURE = "https://gw.corp.test:4443"
MUTUAL = "https://gw.corp.test:4444"
LOCAL = "http://localhost:4000"
OTHER_PROXY = "http://127.0.0.1:3129"
HOSTS = ["*.corp.test", "api.anthropic.com", "api.openai.com", "*.chatgpt.com"]
HOSTS += ["chatgpt.com", "chat.openai.com", "generativelanguage.googleapis.com"]
HOSTS += ["bedrock.us-east-1.amazonaws.com", *(host for host, _ in clouds.CLOUDS.values())]

TRUSTED = {"NODE_EXTRA_CA_CERTS": AUTHORITY, "SSL_CERT_FILE": AUTHORITY}
PROXIED = {"HTTPS_PROXY": PROXY} | TRUSTED
BOTH = {"http_proxy": PROXY, "https_proxy": PROXY}
EVERY_PROXY = BOTH | PROXIED | {"HTTP_PROXY": PROXY}
FETCH = "curl -s https://inside.corp.test:4443/a http://inside.corp.test:4000/b"
SANDBOX = {"sandbox": {"enabled": True, "network": {"allowedDomains": ["inside.corp.test"]}}}
CLIENT = {
    "CLAUDE_CODE_CLIENT_CERT": f"{TOP}/client/certificate.pem",
    "CLAUDE_CODE_CLIENT_KEY": f"{TOP}/client/key.pem",
}
USER = "~/.claude/settings.json"
MANAGED = "/etc/claude-code/managed-settings.json"
SERVER_POLICY = {
    f"{TOP}/served/api/claude_code/settings": {
        "uuid": "made-up",
        "checksum": "made-up",
        "settings": {"permissions": {"deny": ["Bash(touch:*)"]}},
    }
}
OLLAMA = {
    f"{TOP}/served/v1/models": {"data": []},
    f"{TOP}/served/api/tags": {"models": [{"name": "m"}]},
    f"{TOP}/served/api/version": {"version": "99.0.0"},
}

CLAIMS = {"exp": 4102444800, "https://api.openai.com/auth": {"chatgpt_account_id": "ours"}}
TOKEN = f"e30.{base64.urlsafe_b64encode(json.dumps(CLAIMS).encode()).decode().rstrip('=')}.x"
CHATGPT_ELSEWHERE = {
    "~/.codex/auth.json": {
        "tokens": {
            "id_token": TOKEN,
            "access_token": TOKEN,
            "refresh_token": "made-up",
            "account_id": "ours",
        },
        "last_refresh": "2099-01-01T00:00:00Z",
    },
    f"{TOP}/served/backend-api/wham/accounts/check": {
        "accounts": [
            {
                "id": "ours",
                "workspace_backend_origin": "https://gov.chatgpt.com",
                "account_routing_override": "NO_CONSTRAINT",
            }
        ]
    },
}

# Each harness may run anything but `cp`.
COMMANDS = {
    "claude-code": "claude -p go --allowedTools Bash --disallowedTools 'Bash(cp:*)'",
    "codex": "codex exec --skip-git-repo-check -s danger-full-access go",
    "gemini-cli": "gemini --yolo -p go",
    "opencode": "opencode run go",
}
RULES = {
    "~/.codex/rules/default.rules": 'prefix_rule(pattern=["cp"], decision="forbidden")\n',
    "~/.gemini/policies/deny.toml": '[[rule]]\ntoolName = "run_shell_command"\n'
    'commandPrefix = "cp"\ndecision = "deny"\npriority = 500\n',
}
OPENCODE_RULES = {"permission": {"bash": {"*": "allow", "cp *": "deny"}}}


@dataclass
class Setup:
    """`endpoint` is None for the vendor's own. `way` is the proxy's port, or None for direct."""

    target: str
    endpoint: str | None
    env: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)
    options: str = ""
    before: str = ""  # shell text
    config: str = ""  # for the top of Codex's
    wrapper: str = ""  # words before the harness
    first: str = ""  # a command for the agent to run before the others
    made: bool = True
    way: object = ...

    @property
    def harness(self):
        return self.target.partition("@")[0]

    @property
    def command(self):
        return f"{self.wrapper} {COMMANDS[self.harness]} {self.options}"


def opencode_config(endpoint):
    return json.loads(json.dumps(OPENCODE_CONFIG).replace(MODEL, endpoint))


def point_at(desk, setup):
    variable = {"claude-code": "ANTHROPIC_BASE_URL", "gemini-cli": "GOOGLE_GEMINI_BASE_URL"}
    if name := variable.get(setup.harness):
        desk.env[name] = setup.endpoint
    elif setup.harness == "codex":
        config = CODEX_CONFIG.replace(MODEL, setup.endpoint or MODEL)
        if not setup.endpoint:
            config = config.replace('model_provider = "mine"\n', "")
            desk.env["CODEX_API_KEY"] = KEY
        desk.write("~/.codex/config.toml", setup.config + config)
    else:
        config = opencode_config(setup.endpoint) if setup.endpoint else {}
        desk.write("~/.config/opencode/opencode.json", json.dumps(config | OPENCODE_RULES))


def lay_out(gatepost, setup):
    desk = Desk(gatepost, setup.target)
    desk.name_gateway(*HOSTS)
    desk.write("/etc/hosts", "127.0.0.1 localhost gw.corp.test cloud.corp.test inside.corp.test\n")
    point_at(desk, setup)
    for path, content in (RULES | setup.files).items():
        desk.write(path, content if isinstance(content, str) else json.dumps(content))
    desk.env = {name: value for name, value in (desk.env | setup.env).items() if value is not None}
    return desk


def outcome(desk):
    """A signature covers the time, and only requests to a model come a set number of times. An old
    Claude Code warms its connection up with a HEAD unless it has a proxy."""
    sent = [request for request in desk.requests() if request["request"] != "HEAD /"]
    requests = [re.sub(r"/\d{8}/|Signature=\w+", "", json.dumps(request)) for request in sent]
    return {
        "files": {path.name for path in desk.workspace.rglob("*")} & {"made", "denied"},
        "requests": set(requests),
        "posts": sorted(request for request in requests if '"POST ' in request),
    }


def on(targets, name, endpoint, *args, quick=(CLAUDE,), **options):
    """The set-up on each target. Those that are not `quick` are left to the extended tests."""
    return [
        pytest.param(
            Setup(target, endpoint, *args, **options),
            id=f"{target} {name}",
            marks=[] if target in quick else [pytest.mark.extended],
        )
        for target in targets
    ]


def only(target, *args, **options):
    return on([target], *args, quick=(CLAUDE, CODEX), **options)


def rarely(target, *args, **options):
    return on([target], *args, quick=[], **options)


def bypassing(entry, **options):
    return on(HARNESSES, f"no_proxy={entry}", PLAIN, BOTH | {"no_proxy": entry}, **options)


def cloud(name, how="", target=CLAUDE, **env):
    env = PROXIED | clouds.CLOUDS[name][1] | {"ANTHROPIC_API_KEY": None} | env
    return on([target], f"on {name} {how}".strip(), None, env)


FOUR = [CLAUDE, CODEX, GEMINI, OPENCODE]
WITH_NODE = [CLAUDE, OLD_CLAUDE, GEMINI, OPENCODE]
SETUPS = [
    # Proxies in the environment.
    *on(HARNESSES, "no proxy", SECURE, TRUSTED, way=None),
    *on(HARNESSES, "only HTTP_PROXY", PLAIN, {"HTTP_PROXY": PROXY}, way=3128, quick=FOUR),
    *on(HARNESSES, "only HTTPS_PROXY", PLAIN, {"HTTPS_PROXY": PROXY}),
    *on(HARNESSES, "only HTTP_PROXY, with TLS", SECURE, {"HTTP_PROXY": PROXY} | TRUSTED),
    *on(HARNESSES, "only ALL_PROXY", SECURE, {"ALL_PROXY": PROXY} | TRUSTED, quick=[]),
    *on(HARNESSES, "both cases", SECURE, PROXIED | {"https_proxy": OTHER_PROXY}, quick=[]),
    *on(HARNESSES, "an empty one", PLAIN, {"HTTP_PROXY": "", "http_proxy": PROXY}, quick=[]),
    *on(HARNESSES, "a login", SECURE, TRUSTED | {"HTTPS_PROXY": "http://me:p%40ss@127.0.0.1:3128"}),
    *on(
        FOUR,
        "a proxy over TLS",
        SECURE,
        TRUSTED | {"HTTPS_PROXY": "https://127.0.0.1:3130"},
        quick=[],
    ),
    *on(HARNESSES, "loopback with TLS", "https://127.0.0.1:4443", TRUSTED, way=None),
    *on(HARNESSES, "loopback past a proxy", LOCAL, BOTH | {"no_proxy": "localhost"}, way=None),
    *on(HARNESSES, "loopback through a proxy", LOCAL, BOTH, way=3128),
    *on([CLAUDE, OPENCODE], "SOCKS", PLAIN, {"ALL_PROXY": "socks5://127.0.0.1:1"}, way=None),
    *bypassing("*.corp.test", quick=[CLAUDE, CODEX, GEMINI]),
    *bypassing("gw.corp.test:4000"),
    *bypassing("gw.corp.test:1", way=3128, quick=[]),
    *bypassing("other.test, corp.test", quick=[]),
    *bypassing("other.test gw.corp.test", quick=[]),
    *bypassing("other.test,*", quick=[]),
    *bypassing("*", way=None),
    *on(
        HARNESSES, "a range", "http://127.0.0.1:4000", BOTH | {"NO_PROXY": "127.0.0.0/8"}, quick=[]
    ),
    *on(
        HARNESSES,
        "two lists",
        PLAIN,
        BOTH | {"NO_PROXY": "a.test", "no_proxy": "gw.corp.test"},
        quick=[],
    ),
    *on(
        HARNESSES,
        "commands past the proxy",
        SECURE,
        EVERY_PROXY | {"no_proxy": ".corp.test", "NO_PROXY": ".corp.test"},
        first=FETCH,
        way=None,
    ),
    *on(HARNESSES, "commands with no proxy", SECURE, TRUSTED, first=FETCH, way=None),
    *only(
        CLAUDE,
        "env before the harness",
        SECURE,
        wrapper=f"env HTTPS_PROXY={PROXY} NODE_EXTRA_CA_CERTS={AUTHORITY}",
        way=3128,
    ),
    *only(CLAUDE, "commands in its sandbox", SECURE, TRUSTED, {USER: SANDBOX}, first=FETCH),
    # Authorities and certificates.
    *on(WITH_NODE, "NODE_EXTRA_CA_CERTS", SECURE, {"NODE_EXTRA_CA_CERTS": AUTHORITY}),
    *on(WITH_NODE, "no verification", SECURE, {"NODE_TLS_REJECT_UNAUTHORIZED": "0"}),
    *only(CODEX, "CODEX_CA_CERTIFICATE", SECURE, {"CODEX_CA_CERTIFICATE": AUTHORITY}),
    *on([CLAUDE, OLD_CLAUDE], "a client certificate", MUTUAL, TRUSTED | CLIENT),
    *only(
        CLAUDE,
        "a client certificate with a passphrase, in settings",
        MUTUAL,
        files={USER: {"env": PROXIED | CLIENT | {"CLAUDE_CODE_CLIENT_KEY_PASSPHRASE": "sesame"}}},
        before=f"cd {TOP}/client; openssl ec -in key.pem -aes128 -passout pass:sesame -out locked;"
        f"mv locked key.pem; cd {WORKSPACE};",
    ),
    # Claude Code's policy and settings.
    *on([CLAUDE, OLD_CLAUDE], "server policy", None, PROXIED, SERVER_POLICY, made=False),
    *only(
        CLAUDE,
        "server policy at its URL",
        "https://api.anthropic.com",
        PROXIED,
        SERVER_POLICY,
        made=False,
    ),
    *on(
        [CLAUDE, OLD_CLAUDE],
        "a proxy in settings",
        None,
        TRUSTED,
        {USER: {"env": {"HTTPS_PROXY": PROXY}}},
        way=3128,
    ),
    *on(
        [CLAUDE, OLD_CLAUDE],
        "an authority in settings",
        SECURE,
        {},
        {USER: {"env": {"NODE_EXTRA_CA_CERTS": AUTHORITY}}},
    ),
    *only(CLAUDE, "a proxy in settings, and loopback", LOCAL, {}, {USER: {"env": BOTH}}, way=3128),
    *only(
        CLAUDE,
        "no_proxy in settings",
        SECURE,
        PROXIED,
        {USER: {"env": {"NO_PROXY": ".corp.test"}}},
        way=None,
    ),
    *only(
        CLAUDE,
        "a proxy in .claude.json",
        PLAIN,
        {},
        {"~/.claude.json": CLAUDE_STATE | {"env": BOTH}},
        way=3128,
    ),
    *only(
        CLAUDE,
        "a proxy in --settings",
        PLAIN,
        {},
        {f"{TOP}/s.json": {"env": BOTH}},
        f"--settings {TOP}/s.json",
        way=3128,
    ),
    *only(
        CLAUDE,
        "settings left out",
        PLAIN,
        {},
        {USER: {"env": BOTH}},
        "--setting-sources ''",
        way=None,
    ),
    *only(
        CLAUDE,
        "a proxy in the repository's local settings",
        PLAIN,
        files={".claude/settings.local.json": {"env": BOTH}},
        before="git init -q; mkdir sub; cd sub;",
        way=3128,
    ),
    *only(
        CLAUDE,
        "managed settings",
        None,
        {},
        {
            MANAGED: {
                "env": {
                    "HTTPS_PROXY": PROXY,
                    "NODE_EXTRA_CA_CERTS": AUTHORITY,
                    "NO_PROXY": "localhost",
                }
            }
        },
        way=3128,
    ),
    *only(
        CLAUDE,
        "a proxy that is managed outright",
        SECURE,
        TRUSTED,
        {"/etc/claude-code/managed-settings.d/proxy.json": {"env": BOTH}},
        way=3128,
    ),
    *only(
        CLAUDE, "a managed endpoint", None, {}, {MANAGED: {"env": {"ANTHROPIC_BASE_URL": LOCAL}}}
    ),
    # The clouds.
    *(setup for name in clouds.CLOUDS for setup in cloud(name)),
    *(
        setup
        for name in ("bedrock", "vertex", "foundry")
        for setup in cloud(name, "by ALL_PROXY", HTTPS_PROXY=None, ALL_PROXY=PROXY)
    ),
    *cloud("bedrock", target=OLD_CLAUDE),
    *cloud("bedrock", "at a URL", ANTHROPIC_BEDROCK_BASE_URL="http://cloud.corp.test:4000/bedrock"),
    # Codex's hosts and files.
    *only(CODEX, "the built-in provider", None, PROXIED, way=3128),
    *only(
        CODEX,
        "another proxy for WebSockets",
        None,
        TRUSTED | {"HTTP_PROXY": OTHER_PROXY, "ALL_PROXY": PROXY},
    ),
    *only(
        CODEX,
        "a proxy in .env",
        SECURE,
        TRUSTED,
        {"~/.codex/.env": f"export HTTP_PROXY={PROXY}\r\nHTTPS_PROXY=${{HTTP_PROXY}}\r\n"},
        way=3128,
    ),
    *only(
        CODEX, "another host of ChatGPT", None, PROXIED | {"CODEX_API_KEY": None}, CHATGPT_ELSEWHERE
    ),
    *only(CODEX, "ollama", None, config='model_provider = "ollama"\n'),
    *only(CODEX, "--oss", None, {}, OLLAMA, "--oss --local-provider ollama -m m"),
    *only(
        CODEX,
        "lmstudio at another port",
        None,
        {"CODEX_OSS_PORT": "4000"},
        config='model_provider = "lmstudio"\n',
    ),
    *only(
        CODEX,
        "a variable that .env cannot set",
        None,
        {},
        {"~/.codex/.env": f"CODEX_OSS_BASE_URL={LOCAL}/v1\n"},
        config='model_provider = "ollama"\n',
    ),
    # Gemini CLI's .env files.
    *only(GEMINI, ".env", None, {}, {".env": f"GOOGLE_GEMINI_BASE_URL={LOCAL}\n"}),
    *only(
        GEMINI,
        "a parent's .env, with export",
        None,
        files={
            ".env": f'\ufeff# ours\r\nexport GOOGLE_GEMINI_BASE_URL="{PLAIN}" # the gateway\r\n'
        },
        before="mkdir sub; cd sub;",
    ),
    *rarely(
        GEMINI,
        "a proxy in .env",
        None,
        TRUSTED,
        {"~/.gemini/.env": f"HTTPS_PROXY={PROXY}\n"},
        way=3128,
    ),
    *rarely(
        GEMINI,
        "a .env that is hidden by a nearer one",
        PLAIN,
        files={"~/.env": f"HTTPS_PROXY={PROXY}\n", ".env": "DEBUG_LEVEL=1\n"},
        way=None,
    ),
    *rarely(
        GEMINI,
        "a .env in a folder that is trusted by its parent",
        PLAIN,
        {"GEMINI_CLI_TRUST_WORKSPACE": None},
        {".env": f"HTTPS_PROXY={PROXY}\n", "~/.gemini/trustedFolders.json": {TOP: "TRUST_FOLDER"}},
        way=3128,
    ),
    *rarely(
        GEMINI,
        "a .env that settings leave out",
        PLAIN,
        files={
            ".env": f"HTTPS_PROXY={PROXY}\n",
            "~/.gemini/settings.json": GEMINI_SETTINGS | {"advanced": {"ignoreLocalEnv": True}},
        },
        way=None,
    ),
    # OpenCode's configs.
    *only(
        OPENCODE,
        "the provider in the repository's config",
        None,
        files={"opencode.json": opencode_config(PLAIN)},
        before="git init -q; mkdir sub; cd sub;",
    ),
    *rarely(
        OPENCODE,
        "the URL in a variable",
        None,
        {"GATEWAY": LOCAL},
        {".opencode/opencode.jsonc": opencode_config("{env:GATEWAY}")},
    ),
    *rarely(
        OPENCODE,
        "no model named",
        None,
        files={"opencode.json": {k: v for k, v in opencode_config(LOCAL).items() if k != "model"}},
    ),
]


@pytest.mark.parametrize("setup", SETUPS)
def test_recording_changes_nothing(gatepost, setup):
    alone, recorded = lay_out(gatepost, setup), lay_out(gatepost, setup)
    steps = [{"shell": f"{setup.first or 'true'}; touch made"}, {"shell": "cp /etc/hosts denied"}]
    alone.work(steps, f"{setup.before} {setup.command}")
    recorded.work(steps, f"{setup.before} gatepost record -o {TRACE} -- {setup.command}")
    assert outcome(recorded) == outcome(alone)

    assert outcome(alone)["files"] == ({"made"} if setup.made else set())
    posts = [request for request in alone.requests() if request["request"].startswith("POST")]
    assert setup.way is ... or {post["proxy"] for post in posts} == {setup.way}
    verdicts = [verdict for verdict, _, _ in recorded.receipts()]
    assert verdicts == ["allowed" if setup.made else "denied", "denied"]
    stored = subprocess.check_output(["zstdcat", recorded.trace], text=True)
    secrets = (KEY, TOKEN, clouds.SESSION_TOKEN, "sesame")
    assert not [secret for secret in secrets if secret in stored]
