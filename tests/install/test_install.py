"""featcol as a user gets it: installed from a clone, unpacked from its package, or through pip.

These tests compile the commit that is checked out three times, once without optimising, so
`make test-install` runs them apart from the rest. Nothing is installed outside pytest's folders.
"""

import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
# What `make` passes down would point the clone's build at this checkout's.
INHERITED = ("BUILD", "DESTDIR", "FEATCOL", "MAKE", "MESON_OPTIONS", "MFLAGS", "PREFIX", "PYTHON")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(INHERITED)}

# The prefix that each way of installing fills, within the folder `built`.
WITH_LIBRARY = ["installed", "unpacked/usr"]
WITH_PYTHON = ["wheel", "wheel-in-conda", "git"]
MANUAL = "share/doc/featcol"


def each(ways):
    return pytest.mark.parametrize("prefix", ways, indirect=True)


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


def environment(name):
    return Path(sh(ROOT / "scripts/environment.sh", name).strip()) / "bin"


def pip_install(python, prefix, *arguments):
    """Into a new virtual environment, which sees that Python's NumPy."""
    sh(python, "-m", "venv", "--system-site-packages", "--without-pip", prefix)
    path = f"{python.parent}:{ENVIRONMENT['PATH']}"
    pip = [environment("wheel") / "python", "-m", "pip", "--python", prefix / "bin/python"]
    sh(*pip, "install", "--no-index", "--no-deps", *arguments, PATH=path)


def install_with_make(clone, folder):
    """One build serves both ways. The commit's author stands in for whoever builds the package."""
    name, address = sh("git", "log", "-1", "--format=%an%n%ae", cwd=clone).splitlines()
    sh("make", "deb", cwd=clone, DEBFULLNAME=name, DEBEMAIL=address)
    (package,) = clone.glob("build-deb/featcol_*.deb")
    sh("dpkg", "-x", package.rename(folder / "featcol.deb"), folder / "unpacked")
    sh("make", "install", "BUILD=build-deb", f"PREFIX={folder / 'installed'}", cwd=clone)


def install_the_wheel(clone, folder):
    """`make wheel` has pip build the checkout, as `pip install .` does."""
    sh("make", "wheel", cwd=clone)
    (wheel,) = clone.glob("build-wheel/featcol-*-cp311-abi3-manylinux_*.whl")
    pip_install(Path("/usr/bin/python3"), folder / "wheel", wheel)
    pip_install(environment("python") / "python", folder / "wheel-in-conda", wheel)


def install_from_git(clone, folder):
    options = ["--no-build-isolation", "--config-settings=setup-args=-Doptimization=0"]
    pip_install(environment("wheel") / "python", folder / "git", *options, f"git+{clone.as_uri()}")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A folder with each prefix and `featcol.deb`. Their clone is gone."""
    folder = tmp_path_factory.mktemp("built")
    clone = folder / "clone"
    sh("git", "clone", ROOT.as_uri(), clone)
    ways = [install_with_make, install_the_wheel, install_from_git]
    with ThreadPoolExecutor() as pool:  # Configuring and packing each keep only one core busy.
        list(pool.map(lambda install: install(clone, folder), ways))
    assert sh("git", "status", "--porcelain", cwd=clone) == ""
    shutil.rmtree(clone)
    return folder


@pytest.fixture
def prefix(built, request):
    return built / request.param


@pytest.fixture(scope="module")
def version(built):
    """That of the installed header, as a compiler reads it."""
    include = f"-I{built}/installed/include"
    expanded = sh("cc", "-E", "-P", include, "-", stdin="#include <featcol.h>\nFEATCOL_VERSION")
    return json.loads(expanded.splitlines()[-1])


@each(WITH_LIBRARY + WITH_PYTHON)
def test_the_command_has_the_version_of_the_header(prefix, version):
    assert sh(prefix / "bin/featcol", "--version").split()[1] == version


@each(WITH_LIBRARY + WITH_PYTHON)
def test_the_main_job_runs_outside_the_checkout(prefix, tmp_path):
    case = ROOT / "tests/conformance/core/cross_fields"
    shutil.copytree(case, tmp_path, dirs_exist_ok=True)
    sh(prefix / "bin/featcol", "run", "spec.json", "input.csv", "-o", "out", cwd=tmp_path)
    expected = json.loads((case / "expected.json").read_text())
    assert expected
    for name, tensor in expected.items():
        assert np.load(tmp_path / f"out/{name}.npy").ravel().tolist() == tensor["values"]


def in_a_copy_of_the_manual(prefix, folder, script):
    shutil.copytree(prefix / MANUAL, folder, dirs_exist_ok=True)
    # 141 is a writer whose reader has had enough, as in `featcol run ... | head`.
    check = "set -o pipefail; trap 's=$?; ((s == 141)) || exit $s' ERR"
    return sh("bash", "-c", f"{check}\n{script}\ntrue", cwd=folder, PATH=f"{prefix}/bin:/usr/bin")


def examples_in_readme(prefix, language):
    readme = (prefix / MANUAL / "README.md").read_text()
    blocks = re.findall(rf"^```{language}\n(.*?)^```$", readme, re.MULTILINE | re.DOTALL)
    assert blocks
    return "".join(blocks)


@each(WITH_LIBRARY + WITH_PYTHON)
def test_the_quick_start_needs_no_checkout(prefix, tmp_path):
    in_a_copy_of_the_manual(prefix, tmp_path, examples_in_readme(prefix, "sh"))
    if prefix.name in WITH_PYTHON:
        sh(prefix / "bin/python", "-c", examples_in_readme(prefix, "python"), cwd=tmp_path)


@each(WITH_LIBRARY + WITH_PYTHON)
def test_the_daily_refresh_needs_no_checkout(prefix, tmp_path):
    two_days = """for day in 0 1; do
        python3 recipes/refresh/make_day.py $day > clicks.csv
        bash recipes/refresh/refresh.sh store clicks.csv
    done"""
    in_a_copy_of_the_manual(prefix, tmp_path, two_days)
    assert len(list(tmp_path.glob("store/days/*/fitted/spec.json"))) == 2


@each(WITH_LIBRARY + WITH_PYTHON)
def test_the_manual_is_whole_and_its_links_lead_somewhere(prefix):
    parts = ("README.md", "data", "docs", "recipes", "specs")
    names = sh("git", "ls-tree", "-r", "--name-only", "HEAD", *parts, cwd=ROOT).splitlines()
    paths = [prefix / MANUAL / name for name in names]
    linked = [
        page.parent / target
        for page in paths
        if page.suffix == ".md"
        for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())
    ]
    assert linked and [path for path in paths + linked if not path.exists()] == []


@each(WITH_LIBRARY + WITH_PYTHON)
def test_the_schema_and_the_spark_driver_are_there(prefix):
    folder = prefix / "share/featcol"
    assert "columns" in json.loads((folder / "featcol.schema.json").read_text())["required"]
    assert "spark-submit" in sh("/usr/bin/python3", folder / "featcol_spark.py", "--help")


@each(WITH_LIBRARY)
def test_the_man_page_and_the_completions_are_there(prefix):
    share = prefix / "share"
    page = sh("man", "-M", share / "man", "featcol")
    assert "--shard" in page
    assert "complete " in (share / "bash-completion/completions/featcol").read_text()
    folder = "vendor-completions" if prefix.name == "usr" else "site-functions"
    assert (share / "zsh" / folder / "_featcol").read_text().startswith("#compdef featcol")


def test_the_package_depends_on_each_library_that_it_links(built):
    (library,) = built.glob("unpacked/usr/lib/*/libfeatcol.so")
    dynamic = sh("readelf", "--dynamic", built / "unpacked/usr/bin/featcol", library)
    libraries = re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)
    multiarch = sh("dpkg-architecture", "-qDEB_HOST_MULTIARCH").strip()
    found = sh("dpkg", "-S", *(f"*/{multiarch}/{name}" for name in libraries))
    owners = {line.split(":")[0] for line in found.splitlines()}
    depends = sh("dpkg", "--field", built / "featcol.deb", "Depends")
    assert {entry.split()[0] for entry in depends.split(",")} == owners


def test_apt_would_install_the_package(built, version):
    plan = sh("apt-get", "install", "--simulate", built / "featcol.deb")
    installed = dict(re.findall(r"^Inst (\S*featcol\S*) [^(]*\((\S+)", plan, re.MULTILINE))
    assert installed == {"featcol": version}


def test_lintian_misses_only_the_licence(built):
    everything = ["--display-info", "--pedantic", "--fail-on=none"]
    said = sh("lintian", *everything, built / "featcol.deb")
    assert [line for line in said.splitlines() if not line.endswith(": no-copyright-file")] == []


REQUEST_SPEC = {
    "version": 1,
    "columns": {"{user_id,movie_id}": {"type": "identity", "num_buckets": 100}},
    "outputs": {"ids": {"type": "ids", "columns": ["user_id", "movie_id"]}},
}


@each(WITH_LIBRARY)
def test_the_example_server_is_built_against_the_library(prefix, tmp_path):
    (libraries,) = {path.parent for path in prefix.glob("lib/**/libfeatcol.so")}
    flags = sh(
        "pkg-config",
        f"--define-variable=prefix={prefix}",
        *("--cflags", "--libs", "featcol"),
        PKG_CONFIG_PATH=str(libraries / "pkgconfig"),
    )
    source = prefix / MANUAL / "examples/server.c"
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


@each(WITH_LIBRARY)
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
import featcol, featcol._core, importlib.metadata, sys
assert featcol._core.__file__.startswith(sys.argv[1]), featcol._core.__file__
features = featcol.load({REQUEST_SPEC})
features.run({{"user_id": 7, "movie_id": [10, 20]}}, "out.npz")
versions = featcol.__version__, importlib.metadata.version("featcol")
print(featcol.read("out.npz")["ids"].tolist(), *versions)
"""


@each(WITH_PYTHON)
def test_the_python_package_and_its_command_work_together(prefix, version, tmp_path):
    printed = sh(prefix / "bin/python", "-c", USE, prefix, cwd=tmp_path)
    assert printed == f"[[7, 10], [7, 20]] {version} {version}\n"
    sh(prefix / "bin/featcol", "inspect", "--verify", "out.npz", cwd=tmp_path)


@each(WITH_PYTHON)
def test_the_python_package_is_whole(prefix):
    names = sh(
        "git", "ls-tree", "-r", "--name-only", "HEAD", "featcol", cwd=ROOT / "python"
    ).split()
    folder = next(prefix.glob("lib/*/site-packages"))
    assert {Path(name).name for name in names if not (folder / name).exists()} == {"meson.build"}


@each(["wheel", "wheel-in-conda"])
def test_one_wheel_serves_each_python_with_its_own_libraries(prefix, tmp_path):
    script = "import featcol; print(open('/proc/self/maps').read())"
    maps = sh(prefix / "bin/python", "-c", script, cwd=tmp_path)
    for library in ("cjson", "csv", "farmhash", "isal", "utf8proc", "xxhash", "zip"):
        folders = set(re.findall(rf"([^/]+)/lib{library}[-.]", maps))
        assert folders == {"featcol.libs"}, library
