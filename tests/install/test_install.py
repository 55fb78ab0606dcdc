"""featcol as a user gets it: installed from a clone, unpacked from its package, or through pip.

These tests build the commit that is checked out five times, so `make test-install` runs them apart
from the rest. Nothing is installed outside pytest's folders.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
# What `make` passes down would point the clone's build at this checkout's.
INHERITED = ("BUILD", "DESTDIR", "FEATCOL", "MAKE", "MESON_OPTIONS", "MFLAGS", "PREFIX", "PYTHON")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(INHERITED)}


def sh(*command, cwd=None, stdin=None, **variables):
    done = subprocess.run(
        command,
        cwd=cwd,
        env=ENVIRONMENT | variables,
        input=stdin,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A folder with `installed`, `featcol.deb`, `unpacked` and `wheels`. Their clone is gone."""
    folder = tmp_path_factory.mktemp("built")
    clone = folder / "clone"
    sh("git", "clone", ROOT.as_uri(), clone)
    sh("make", "install", f"PREFIX={folder / 'installed'}", cwd=clone)
    sh("make", "deb", cwd=clone)
    sh("make", "wheel", cwd=clone)
    (clone / "build-wheel").rename(folder / "wheels")
    assert sh("git", "status", "--porcelain", cwd=clone) == ""
    (package,) = clone.glob("build-deb/*.deb")
    sh("dpkg", "-x", package.rename(folder / "featcol.deb"), folder / "unpacked")
    shutil.rmtree(clone)
    return folder


@pytest.fixture(params=["installed", "unpacked/usr"])
def prefix(built, request):
    return built / request.param


def test_the_main_job_runs_outside_the_checkout(prefix, tmp_path):
    case = ROOT / "tests/conformance/core/cross_fields"
    shutil.copytree(case, tmp_path, dirs_exist_ok=True)
    sh(prefix / "bin/featcol", "run", "spec.json", "input.csv", "-o", "out", cwd=tmp_path)
    expected = json.loads((case / "expected.json").read_text())
    assert expected
    for name, tensor in expected.items():
        assert np.load(tmp_path / f"out/{name}.npy").ravel().tolist() == tensor["values"]


def test_the_census_example_runs_from_what_is_installed(prefix, tmp_path):
    spec = prefix / "share/doc/featcol/specs/census.json"
    shutil.copy(ROOT / "data/census.csv", tmp_path)
    sh(prefix / "bin/featcol", "run", spec, "census.csv", "-o", "out", cwd=tmp_path)
    assert len(np.load(tmp_path / "out/deep.npy")) == 500


def test_the_files_beside_the_program(prefix):
    share = prefix / "share"
    page = sh("man", "-M", share / "man", "featcol")
    assert "--shard" in page
    assert "complete " in (share / "bash-completion/completions/featcol").read_text()
    folder = "vendor-completions" if prefix.name == "usr" else "site-functions"
    assert (share / "zsh" / folder / "_featcol").read_text().startswith("#compdef featcol")
    assert (share / "doc/featcol/spec.md").is_file()
    assert "columns" in json.loads((share / "featcol/featcol.schema.json").read_text())["required"]
    assert "spark-submit" in sh("/usr/bin/python3", share / "featcol/featcol_spark.py", "--help")


def test_the_package_depends_on_each_library_that_it_links(built):
    (library,) = built.glob("unpacked/usr/lib/**/libfeatcol.so")
    dynamic = sh("readelf", "--dynamic", built / "unpacked/usr/bin/featcol", library)
    assert "PATH)" not in dynamic  # neither RPATH nor RUNPATH
    libraries = re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)
    multiarch = sh("dpkg-architecture", "-qDEB_HOST_MULTIARCH").strip()
    owners = {sh("dpkg", "-S", f"*/{multiarch}/{name}").split(":")[0] for name in libraries}
    depends = sh("dpkg", "--field", built / "featcol.deb", "Depends")
    assert {entry.split()[0] for entry in depends.split(",")} == owners
    sh("apt-get", "install", "--simulate", built / "featcol.deb")


def test_the_package_has_the_version_of_the_program_and_belongs_to_root(built):
    version = sh("dpkg", "--field", built / "featcol.deb", "Version").strip()
    assert sh(built / "unpacked/usr/bin/featcol", "--version").split()[1] == version
    for line in sh("dpkg", "--contents", built / "featcol.deb").splitlines():
        assert re.match(r"(.rwxr-xr-x|-rw-r--r--|lrwxrwxrwx) root/root .* \./(usr/.*)?$", line)


REQUEST_SPEC = {
    "version": 1,
    "columns": {"{user_id,movie_id}": {"type": "identity", "num_buckets": 100}},
    "outputs": {"ids": {"type": "ids", "columns": ["user_id", "movie_id"]}},
}


def test_the_example_server_is_built_against_the_library(prefix, tmp_path):
    (libraries,) = {path.parent for path in prefix.glob("lib/**/libfeatcol.so")}
    flags = sh(
        "pkg-config",
        f"--define-variable=prefix={prefix}",
        *("--cflags", "--libs", "featcol"),
        PKG_CONFIG_PATH=str(libraries / "pkgconfig"),
    )
    source = prefix / "share/doc/featcol/examples/server.c"
    sh(
        "cc",
        "-Wall",
        "-Wextra",
        "-Werror",
        source,
        *flags.split(),
        "-pthread",
        "-o",
        "server",
        cwd=tmp_path,
    )
    (tmp_path / "spec.json").write_text(json.dumps(REQUEST_SPEC))
    requests = "".join(f"{user} 10 200 30\n" for user in range(100))
    lines = sh(
        "./server", ".", cwd=tmp_path, stdin=requests, LD_LIBRARY_PATH=str(libraries)
    ).splitlines()
    good = {f"user {user}, film {film}: {user} {film}" for user in range(100) for film in (10, 30)}
    assert len(lines) == 300 and good < set(lines)
    assert all('film 200: column "movie_id": 200' in line for line in set(lines) - good)


@pytest.mark.parametrize("language", [("cc", "-xc", "-std=c99"), ("c++", "-xc++", "-std=c++11")])
def test_the_header_stands_alone(prefix, language):
    sh(
        *language,
        "-Wall",
        "-Wextra",
        "-pedantic-errors",
        "-Werror",
        "-fsyntax-only",
        prefix / "include/featcol.h",
    )


USE = f"""
import featcol, featcol._core, sys
assert featcol._core.__file__.startswith(sys.argv[1]), featcol._core.__file__
features = featcol.load({REQUEST_SPEC})
features.run({{"user_id": 7, "movie_id": [10, 20]}}, "out.npz")
print(featcol.read("out.npz")["ids"].tolist(), featcol.__version__)
print(open("/proc/self/maps").read())
"""


def environment(name):
    return Path(sh(ROOT / "scripts/environment.sh", name).strip()) / "bin"


def install_and_use(python, folder, *arguments):
    """In a new virtual environment, which sees that Python's NumPy. Returns what was loaded."""
    sh(python, "-m", "venv", "--system-site-packages", "--without-pip", folder / "venv")
    scripts = folder / "venv/bin"
    path = f"{python.parent}:{ENVIRONMENT['PATH']}"
    pip = [environment("wheel") / "python", "-m", "pip", "--python", scripts / "python"]
    sh(*pip, "install", "--no-index", "--no-deps", *arguments, PATH=path)
    printed, maps = sh(scripts / "python", "-c", USE, folder / "venv", cwd=folder).split("\n", 1)
    version = sh(scripts / "featcol", "--version").split()[1]
    assert printed == f"[[7, 10], [7, 20]] {version}"
    sh(scripts / "featcol", "inspect", "--verify", "out.npz", cwd=folder)
    assert list(folder.glob("venv/lib/*/site-packages/featcol/py.typed"))
    return maps


@pytest.mark.parametrize("python", ["debian", "python"])
def test_one_wheel_serves_each_python_with_its_own_libraries(built, python, tmp_path):
    (wheel,) = built.glob("wheels/featcol-*-cp311-abi3-manylinux_*.whl")
    python = Path("/usr/bin/python3") if python == "debian" else environment(python) / "python"
    maps = install_and_use(python, tmp_path, wheel)
    for library in ("cjson", "csv", "farmhash", "isal", "utf8proc", "xxhash", "zip"):
        folders = set(re.findall(rf"([^/]+)/lib{library}[-.]", maps))
        assert folders == {"featcol.libs"}, library


@pytest.mark.parametrize("source", [f"git+{ROOT.as_uri()}", ROOT], ids=["git", "checkout"])
def test_pip_builds_it_from_source(source, tmp_path):
    before = sh("git", "status", "--porcelain", cwd=ROOT)
    install_and_use(environment("wheel") / "python", tmp_path, "--no-build-isolation", source)
    assert sh("git", "status", "--porcelain", cwd=ROOT) == before
