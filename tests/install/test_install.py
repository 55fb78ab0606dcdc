"""featcol as a user gets it: built from a clone and installed, or unpacked from its package.

These tests clone the commit that is checked out and build it twice, so `make test-install` runs
them apart from the rest. Nothing is installed outside pytest's folders.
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
INHERITED = ("BUILD", "DESTDIR", "FEATCOL", "MAKE", "MESON_OPTIONS", "MFLAGS", "PREFIX")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(INHERITED)}


def sh(*command, cwd=None):
    done = subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A folder with `installed`, `featcol.deb` and `unpacked`. Their clone is gone."""
    folder = tmp_path_factory.mktemp("built")
    clone = folder / "clone"
    sh("git", "clone", ROOT.as_uri(), clone)
    sh("make", "install", f"PREFIX={folder / 'installed'}", cwd=clone)
    sh("make", "deb", cwd=clone)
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
    dynamic = sh("readelf", "--dynamic", built / "unpacked/usr/bin/featcol")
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
        assert re.match(r"(.rwxr-xr-x|-rw-r--r--) root/root .* \./(usr/.*)?$", line)
