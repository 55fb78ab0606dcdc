"""Run the Python of the pages about the package, each page's blocks in order."""

import importlib.util
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/serving.md"])
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("specs", "data"):
        shutil.copytree(ROOT / name, name)
    blocks = re.findall(r"^```python\n(.*?)^```$", (ROOT / page).read_text(), re.M | re.S)
    assert blocks
    names = {}
    for block in blocks:
        # tests/interop/python runs this again, with PyTorch.
        if "import torch" not in block or importlib.util.find_spec("torch"):
            exec(block, names)
