"""The recipe of the daily refresh."""

import os
import subprocess
import sys
from pathlib import Path

from support import BINARY, ROOT, TIMEOUT, Result, read_tree

RECIPE = ROOT / "recipes/refresh"


def refresh(featcol, day, *options, gates=()):
    maker = [sys.executable, RECIPE / "make_day.py", str(day), "--rows=8000", *options]
    rows = featcol.write(f"2026.01.{day}.csv", subprocess.check_output(maker))
    done = subprocess.run(
        [RECIPE / "refresh.sh", "the store", rows.name, *gates],
        cwd=featcol.folder,
        env=os.environ | {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"},
        capture_output=True,
        timeout=TIMEOUT,
    )
    return Result(done.returncode, done.stdout, done.stderr.decode())


def test_good_days_move_no_id_and_a_bad_one_changes_nothing(featcol):
    current = featcol.folder / "the store/current"

    def ids():
        return featcol.run(current / "fitted/spec.json", Path("2026.01.0.csv"))["ids"]

    refresh(featcol, 0).ok()
    first = ids()
    for day in (1, 2, 3):
        assert b"table must gain" in refresh(featcol, day).ok().stdout
    known = first > 0
    assert (ids()[known] == first[known]).all() and known.mean() > 0.8

    before = read_tree(current)
    said = refresh(featcol, 4, "--faulty").fails(1, "report.html").stderr
    drifted = [line.split('"')[1] for line in said.splitlines() if line.endswith("[drift]")]
    assert drifted == ["price", "country", "item"]
    assert "featcol check failed" in (current.parent / "report.html").read_text()
    refresh(featcol, 2).fails(2, "already")
    assert read_tree(current) == before
    refresh(featcol, 4).ok()
    assert not (current.parent / "report.html").exists()


def test_the_second_day_is_guarded_and_a_bad_one_can_be_accepted(featcol):
    refresh(featcol, 0).ok()
    refresh(featcol, 1, "--faulty").fails(1, '"fr"')
    refresh(featcol, 1, "--faulty", gates=["--max-drift=inf", "--max-oov=item=1"]).ok()
