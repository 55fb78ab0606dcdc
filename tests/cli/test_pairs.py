"""Features that meet, where test_mixed_options.py does not take them."""

import os
from pathlib import Path

import pytest
from checking import check, codes, messages
from fitting import fit
from support import NUMERIC, SYSTEM_FAILED, make_csv, make_spec, read_tree
from test_shuffle import HEADER, LINES, SPEC, SPILLS
from test_spark_driver import drive, index_of, joined  # noqa: F401

ITEM = {"type": "vocabulary", "oov": "first", "fit": {}}
MEAN = {"type": "target_mean", "column": "item", "target": "y", "fold_by": "n", "fit": {}}
DAYS = make_csv(item=list("aaabbc" * 10), y=[0, 1, 2, 3] * 15, n=range(60))
LANDS = make_spec({"item": ITEM | {"key": "m.land"}, "y": NUMERIC, "mean": MEAN}, of=["mean"])
LANDS["joins"] = {"m": {"file": "lands.csv", "key": "item"}}


def mean_of(target):
    return make_spec({"item": ITEM, "y": NUMERIC | {"expr": target}, "mean": MEAN}, of=["mean"])


def check_append(featcol):
    return check(featcol, "new/spec.json", "--against=old/spec.json", "--allow=append")


def test_the_days_that_where_left_out_are_an_append(featcol):
    fit(featcol, mean_of("x > 1"), DAYS, "--where", "n < 36", out="old").ok()
    fit(featcol, Path("old/spec.json"), DAYS, "--where", "n >= 36", "--extend", out="new").ok()
    assert [each["gain"] for each in check_append(featcol)["appends"]] == [24]
    whole = fit(featcol, mean_of("x > 1"), DAYS, out="whole")
    assert whole.files["mean.sums"] == (featcol.folder / "new/mean.sums").read_bytes()


def test_the_sums_of_another_target_are_no_append(featcol):
    fit(featcol, mean_of("x > 1"), DAYS, "--where", "n < 30", out="old").ok()
    fit(featcol, mean_of("x * 1000"), DAYS, out="new").ok()
    report = check_append(featcol)
    assert codes(report) == ["column-changed"] and report["appends"] == []
    assert 'column "y": "expr" changed' in messages(report)[0]


def test_a_table_that_is_replaced_during_a_fit_ends_it(featcol):
    """Else the folder would have the new table, beside the words of the old one."""
    featcol.write("spec.json", LANDS)
    featcol.write("lands.csv", "item,land\na,fr\nb,de\n")
    os.mkfifo(featcol.folder / "rows")
    process = featcol.start("fit", "spec.json", "rows", "-o", "fitted")
    with open(featcol.folder / "rows", "w") as rows:  # It opens once the table has been read.
        featcol.write("newer.csv", "item,land\na,it\nb,es\n").replace(featcol.folder / "lands.csv")
        rows.write(DAYS)
    featcol.finish(process).fails(SYSTEM_FAILED, "lands.csv", "changed")
    assert featcol.names() == {"spec.json", "lands.csv", "rows"}


def test_the_spark_driver_joins_and_chooses_in_each_round(featcol, drive):  # noqa: F811
    featcol.write("specs/lands.csv", "item,land\na,fr\nb,de\n")
    featcol.write("a.csv", DAYS)
    choice = ["--where", 'missing(m.land) or m.land == "fr" or n > 20']
    result = drive(LANDS, *choice, path="specs/spec.json")
    one = featcol("fit", "specs/spec.json", "a.csv", *choice, "-o", "one")
    assert index_of(result)["fitted_spec"] == "fit-2/fitted/spec.json"
    assert all(result.files[f"fit-2/fitted/{name}"] == data for name, data in one.files.items())
    whole = featcol("run", "one/spec.json", "a.csv", *choice, "-o", "whole").lists("x")
    assert joined(result) == whole

    featcol.write("specs/lands.csv", "item,land\na,fr\nb,fr\n")
    assert len(joined(drive(LANDS, *choice, path="specs/spec.json"))) == 60 > len(whole)


@pytest.mark.parametrize("out", ["out", "out.npz", "out.tfrecord"])
def test_a_disk_that_fills_while_a_shuffle_is_written_spares_the_earlier_result(featcol, out):
    """An epoch fits in the scratch file, so the failure comes as rows are read back from it."""
    data = HEADER + "".join(line if n % 97 else f"x{line}" for n, line in enumerate(LINES))
    options = ["--shuffle", "-j3", "--only=label,bag", "--on-error=skip", "--rejects=bad"]
    earlier = featcol.run(SPEC, data, *options, out=out, env=SPILLS, file_size=300_000).ok()
    before = read_tree(featcol.folder)
    result = featcol.run(SPEC, data, *options, "--epochs=9", out=out, env=SPILLS, file_size=300_000)
    result.fails(SYSTEM_FAILED, "cannot write", "File too large")
    assert "skipped 16 bad rows" in earlier.stderr and read_tree(featcol.folder) == before
