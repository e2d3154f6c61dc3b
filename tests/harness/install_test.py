"""The installer, against small packages that the tests publish themselves."""

import json
import zipfile
from pathlib import Path

import pytest
from support.registry import publish
from support.sandbox import Sandbox

VERSIONS = ["1.9.0", "1.10.0"]
COMMAND = ["node", "{{install}}/node_modules/sample/cli.js"]


@pytest.fixture
def registry(gatepost):
    with publish(gatepost, {version: {"cli.js": ""} for version in VERSIONS}) as server:
        yield server


def target(gatepost, version="1.9.0", **install):
    profile = {
        "name": "sample",
        "install": install or {"npm": "sample", "command": COMMAND},
        "frontends": {"protocol": {"driver": "claude-stream"}},
    }
    gatepost.write("profile.yaml", json.dumps(profile))
    release = f"version: {version}\n" if version else ""
    return gatepost.write("target.yaml", f"profile: profile.yaml\n{release}")


def cached(gatepost):
    return [path.name for path in gatepost.folder.glob("home/.cache/gatepost/*/*") if path.is_dir()]


def test_two_installs_at_once_fetch_once_and_run_no_script(gatepost, registry):
    file = target(gatepost)
    racers = [gatepost.start("install", file) for _ in range(2)]
    first, second = [racer.communicate()[0] for racer in racers]
    assert [racer.returncode for racer in racers] == [0, 0]
    assert first == second
    package = Path(first.strip()) / "node_modules" / "sample"
    assert sorted(path.name for path in package.iterdir()) == ["cli.js", "package.json"]
    assert registry.requests.count("/sample") == 1

    assert gatepost.run("install", file, env={"PATH": "/nowhere"}).stdout == first


def test_a_release_that_was_never_published_is_bad_input(gatepost, registry):
    done = gatepost.run("install", target(gatepost, "7.0.0"), status=2)
    assert "cannot install sample 7.0.0" in done.stderr
    assert cached(gatepost) == []


def test_a_release_without_its_program_is_not_kept(gatepost, registry):
    file = target(gatepost, npm="sample", command=["{{install}}/absent"])
    assert "it has no absent" in gatepost.run("install", file, status=3).stderr
    assert cached(gatepost) == []


def test_what_an_interrupted_install_left_is_replaced(gatepost, registry):
    gatepost.write("home/.cache/gatepost/npm/sample@1.9.0.partial/half", "")
    folder = Path(gatepost.run("install", target(gatepost)).stdout.strip())
    assert not (folder / "half").exists()
    assert cached(gatepost) == ["sample@1.9.0"]


def test_setup_runs_in_a_sandbox_that_can_write_the_release(gatepost, registry):
    setup = "echo $HOME {{version}} >{{install}}/made"
    file = target(gatepost, npm="sample", command=COMMAND, setup=setup, needs={"absent": "tests"})
    done = gatepost.run("install", file)
    assert (Path(done.stdout.strip()) / "made").read_text() == "/sandbox/home 1.9.0\n"
    assert "lacks absent, which it uses for tests" in done.stderr


def test_a_url_is_not_a_package(gatepost, registry):
    file = target(gatepost, npm="git+file:///nowhere", command=COMMAND)
    assert "is not the name of a package" in gatepost.run("install", file, status=2).stderr


def test_a_wheel_goes_into_a_virtual_environment_that_runs_in_a_sandbox(gatepost, registry):
    with zipfile.ZipFile(gatepost.folder / "sample-1.9.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("sample.py", "print('from the wheel')")
        info = "sample-1.9.0.dist-info"
        wheel.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: sample\nVersion: 1.9.0\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    gatepost.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(gatepost.folder)}
    file = target(gatepost, pypi="sample", command=["{{install}}/bin/python", "-m", "sample"])
    assert Sandbox(gatepost, file).run("sample").stdout == "from the wheel\n"


@pytest.mark.extended
@pytest.mark.parametrize(("runtime", "version"), [("node", "24.16"), ("bun", "1.5.0")])
@pytest.mark.usefixtures("micromamba")
def test_a_pinned_runtime_is_on_the_path_inside(gatepost, runtime, version):
    install = {"npm": "is-number", "runtime": runtime, "runtime_version": version}
    file = target(gatepost, "7.0.0", command=[runtime, "--version"], **install)
    box = Sandbox(gatepost, file)
    assert version in box.run(box.command).stdout


@pytest.mark.parametrize("release", ["codex@0.149.0", "claude-code@2.1.101"])
def test_a_harness_that_npm_put_on_the_path_is_asked_for_its_version(gatepost, release):
    name, version = release.split("@")
    folder = gatepost.run("install", release).stdout.strip()
    env = {"PATH": f"{folder}/node_modules/.bin:/usr/bin:/bin"}
    (installed,) = gatepost.json("install", name, env=env)["installed"]
    assert installed["version"] == version
    assert installed["location"].startswith(folder)


def test_a_harness_that_is_not_on_the_path_suggests_a_version(gatepost):
    done = gatepost.run("install", "codex", env={"PATH": "/nowhere"}, status=2)
    assert "codex@VERSION" in done.stderr


@pytest.mark.parametrize("printed", [VERSIONS, [VERSIONS]], ids=["npm 11", "npm 12"])
def test_the_versions_are_read_as_each_npm_prints_them(gatepost, registry, printed):
    view = f"[ $1 = view ] && exec echo '{json.dumps(printed)}'"
    npm = gatepost.write("bin/npm", f'#!/bin/sh\n{view}\nPATH=${{PATH#*:}} exec npm "$@"\n')
    npm.chmod(0o755)
    gatepost.env["PATH"] = f"{npm.parent}:{gatepost.env['PATH']}"
    registry.releases["1.11.0"] = {"cli.js": ""}

    [installed] = gatepost.json("install", target(gatepost, "latest"))["installed"]

    assert installed["version"] == "1.10.0"


def test_latest_is_asked_of_the_registry_every_time(gatepost, registry):
    file = target(gatepost, "latest")
    assert gatepost.json("install", file)["installed"][0]["version"] == "1.10.0"

    registry.releases |= {"1.11.0": {"cli.js": ""}, "2.0.0-beta.1": {"cli.js": ""}}

    assert gatepost.json("install", file)["installed"][0]["version"] == "1.11.0"


@pytest.mark.parametrize("version", ["1.9.x", "^1.9", "1.9", "1.9.X", "next", "1.9.0 - 2.0.0"])
def test_a_range_is_refused_although_it_is_in_the_cache(gatepost, registry, version):
    gatepost.write(f"home/.cache/gatepost/npm/sample@{version}/node_modules/sample/cli.js", "")

    done = gatepost.run("install", target(gatepost, version), status=2)

    assert f'"{version}" is not a version; name an exact one' in done.stderr
    assert registry.requests == []
