"""The Python package beside the real libraries. It is the one that is built beside the program."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PACKAGE = Path(os.environ.get("FEATCOL", ROOT / "build/featcol")).resolve().parent / "python"

sys.path[:0] = [str(PACKAGE), str(ROOT / "tests/python")]
os.environ["PYTHONPATH"] = str(PACKAGE)
