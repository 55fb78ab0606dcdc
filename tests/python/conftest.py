"""The package's tests, on the copy that is built beside the program under test."""

import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = Path(os.environ.get("FEATCOL", ROOT / "build/featcol")).resolve().parent / "python"

sys.path[:0] = [str(PACKAGE), str(ROOT / "tests/cli")]
os.environ["PYTHONPATH"] = str(PACKAGE)
pytest.register_assert_rewrite("support", "comparing")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command(tmp_path):
    """The program, as in tests/cli."""
    from support import Featcol

    return Featcol(tmp_path)
