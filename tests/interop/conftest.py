"""What the interoperability tests share.

Each folder here runs in the conda-forge environment of its name (scripts/environments/NAME.txt).
To add tests, put a test_*.py in the folder whose environment has what they import.

    make interop ENVIRONMENTS=tensorflow ARGS="--specs=1000 --seed=5000 -k columns"
"""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ARROW_BINARY = Path(os.environ.get("FEATCOL_ARROW", ROOT / "build-arrow/featcol")).resolve()


def pytest_addoption(parser):
    parser.addoption("--specs", type=int, default=200, help="how many random specs a test tries")
    parser.addoption("--seed", type=int, default=0, help="the seed of the first of them")


def pytest_generate_tests(metafunc):
    """A test that takes `seed` runs once for each random spec."""
    if "seed" in metafunc.fixturenames:
        first, count = metafunc.config.getoption("seed"), metafunc.config.getoption("specs")
        metafunc.parametrize("seed", range(first, first + count))


@pytest.fixture(scope="session")
def root():
    """The top of the source tree, for specs/ and data/."""
    return ROOT


@pytest.fixture(scope="session")
def binary():
    return Path(os.environ.get("FEATCOL", ROOT / "build/featcol")).resolve()


@pytest.fixture
def with_arrow(tmp_path, monkeypatch):
    """Runs the build of `make arrow` in the test's folder, and requires an exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, **options):
        command = [str(part) for part in (ARROW_BINARY, *arguments)]
        print(shlex.join(command))
        options.setdefault("stdin", None if "input" in options else subprocess.DEVNULL)
        done = subprocess.run(command, capture_output=True, timeout=120, **options)
        done.stderr = done.stderr.decode()
        assert done.returncode == status, done.stderr
        return done

    run.binary = ARROW_BINARY
    return run


@pytest.fixture(scope="session")
def featcol(binary):
    """A function that runs featcol, requires success and returns its standard output as bytes."""

    def run(*arguments, stdin=b""):
        command = [str(part) for part in (binary, *arguments)]
        # pytest shows this only on failure, and keeps the files that it names.
        print(shlex.join(command))
        done = subprocess.run(command, input=stdin, capture_output=True, timeout=120)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        return done.stdout

    return run
