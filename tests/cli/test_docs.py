"""Run the commands of the README and the manual, as a reader would type them.

A block fenced as `sh` must succeed. One fenced as `console` must also print the lines that it
shows, where "..." stands for anything. One fenced as `shell` installs something or needs a cluster,
so only its syntax is checked here.
"""

import gzip
import json
import os
import re
import shutil
import subprocess

import pytest
from support import BINARY, ROOT, SANITIZER_REPORT, TIMEOUT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def furnish(folder):
    """The files that the examples speak of."""
    for name in ("specs", "data", "recipes"):
        shutil.copytree(ROOT / name, folder / name)
    (folder / "released").mkdir()
    for name in ("spec.json", "released/spec.json"):
        shutil.copy(ROOT / "specs/movielens.json", folder / name)
    header, *lines = (ROOT / "data/movielens.csv").read_text().splitlines()
    clicks = [f"{line},{number % 2}\n" for number, line in enumerate(lines)]
    rows = "".join([f"{header},clicked\n", *clicks]).encode()
    age = {"key": "age", "shape": [1], "dtype": "float32"}
    columns = {"deep": [{"class_name": "NumericColumn", "config": age}]}
    (folder / "columns.json").write_text(json.dumps(columns))
    for name in ("train", "test", "today", "people", "export", "day0", "day1"):
        (folder / f"{name}.csv").write_bytes(rows)
    for name in ("day_0", "day_1"):
        shutil.copy(ROOT / "data/criteo.tsv", folder / name)
    for name in ("day0.gz", "day1.csv.gz"):
        (folder / name).write_bytes(gzip.compress(rows))
    subprocess.run(["zstd", "-q", "day0.csv", "-o", "day2.csv.zst"], cwd=folder, check=True)


def run_shell(script, folder, *options):
    environment = os.environ | {"PATH": f"{BINARY.parent}:/usr/bin:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", *options, "-c", script],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=TIMEOUT,
    )
    assert not SANITIZER_REPORT.search(done.stdout), done.stdout
    assert done.returncode == 0, f"{script}\n{done.stdout}"
    return done.stdout


def assert_shown(shown, printed):
    printed = "\n".join(" ".join(line.split()) for line in printed.splitlines())
    for line in shown.splitlines():
        pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
        assert not line.strip() or re.search(f"^{pattern}$", printed, re.MULTILINE), printed


@each_page
def test_commands_work_as_shown(page, tmp_path):
    furnish(tmp_path)
    for language, text in BLOCK.findall(page.read_text()):
        if language == "shell":
            run_shell(text, tmp_path, "-n")
        elif language == "sh":
            # 141 is a writer whose reader has had enough, as in `featcol run ... | head`.
            check = "set -o pipefail; trap 's=$?; ((s == 141)) || exit $s' ERR\n"
            run_shell(f"{check}{text}true", tmp_path)
        elif language == "console":
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, _, shown = step.partition("\n")
                assert_shown(shown, run_shell(command, tmp_path))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", BLOCK.sub("", page.read_text())):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), (name, anchor)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_the_readme_spec_runs_on_a_sample(featcol):
    blocks = dict(BLOCK.findall((ROOT / "README.md").read_text()))
    result = featcol.run(json.loads(blocks["json"]), ROOT / "data/movielens.csv")
    assert result.lists("wide.shape") == [len(result["label"]), 5 + 100 + 50]
