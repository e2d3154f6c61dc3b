# shellcheck shell=bash
# What the scripts share. They source this, and then run in the root of the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
    dpkg-query --show --showformat '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

# need_packages PACKAGE...: installs the Debian packages that are missing. "a|b" is the first of the
# two that the distribution has.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "$0: no apt-get here; assuming the equivalents of: $*" >&2
        return
    fi
    local package missing=()
    for package in "$@"; do
        is_installed "${package%|*}" || is_installed "${package#*|}" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "installing ${missing[*]}" >&2
    as_root apt-get update -qq
    local chosen=()
    for package in "${missing[@]}"; do
        if apt-get install --dry-run "${package%|*}" &>/dev/null; then
            chosen+=("${package%|*}")
        else
            chosen+=("${package#*|}")
        fi
    done
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
        -o DPkg::Lock::Timeout=300 "${chosen[@]}" >/dev/null
}

# need_python_tools [REQUIREMENTS VENV]: fills .tools/venv from tests/requirements.txt, or another
# pair. It is made with the system's Python, which sandboxes can run too.
# shellcheck disable=SC2120
need_python_tools() {
    local requirements=${1:-tests/requirements.txt} venv=${2:-.tools/venv}
    cmp -s "$requirements" "$venv/requirements.txt" && return
    need_packages python3-venv
    [[ -d $venv ]] || /usr/bin/python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$requirements"
    cp "$requirements" "$venv/requirements.txt"
}

# Puts actionlint in .tools/bin: the one on PATH, else conda-forge's, else one built with Go.
need_actionlint() {
    local version=1.7.12
    [[ ! -x .tools/bin/actionlint ]] || return 0
    mkdir -p .tools/bin
    if command -v actionlint >/dev/null; then
        ln -sf "$(command -v actionlint)" .tools/bin/
    elif command -v micromamba >/dev/null; then
        micromamba create -q -y -p "$PWD/.tools/actionlint" -c conda-forge --no-deps \
            "actionlint=$version" >/dev/null
        ln -sf ../actionlint/bin/actionlint .tools/bin/
    elif command -v go >/dev/null; then
        GOBIN=$PWD/.tools/bin go install "github.com/rhysd/actionlint/cmd/actionlint@v$version"
    else
        # The last release that Debian 12's Go can build.
        need_packages golang-go
        GOBIN=$PWD/.tools/bin go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.1
    fi
}

# Gemini CLI needs Node.js 20, and Debian 12 has 18. There the tests get conda-forge's, in
# .tools/nodejs. Debian has no conda client, so rattler fetches it.
need_recent_node() {
    [[ ! -x .tools/nodejs/bin/node ]] || return 0
    (($(/usr/bin/node -p 'parseInt(process.versions.node)' || echo 0) < 20)) || return 0
    echo "installing Node.js 22 in .tools/nodejs" >&2
    need_python_tools
    .tools/venv/bin/pip install --quiet --disable-pip-version-check py-rattler==0.30.0
    .tools/venv/bin/python - <<'PYTHON'
import asyncio, os, rattler
async def main():
    system = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], ["nodejs 22.*"], virtual_packages=system)
    await rattler.install(packages, os.path.abspath(".tools/nodejs"), show_progress=False)
asyncio.run(main())
PYTHON
}

# need_node_tools [PACKAGE_JSON FOLDER]: fills .tools/node from tests/package.json, or another pair.
# shellcheck disable=SC2120
need_node_tools() {
    local list=${1:-tests/package.json} folder=${2:-.tools/node}
    cmp -s "$list" "$folder/installed.json" && return
    mkdir -p "$folder"
    cp "$list" "$folder/package.json"
    npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --no-package-lock \
        --loglevel=error >&2
    cp "$list" "$folder/installed.json"
}
