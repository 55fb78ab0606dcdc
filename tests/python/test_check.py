"""`Features.check`, held against the command line."""

import json
import math
import pickle
from pathlib import Path

import featcol
import numpy as np
import pandas as pd
import pytest
from checking import check, entry, named
from support import NUMERIC, make_spec

WORDS = {"type": "vocabulary", "vocabulary_list": ["a", "b"], "oov": "first"}
SPEC = make_spec({"n": NUMERIC, "w{1..2}": WORDS}, "sparse")


def frame(seed, scale=1):
    random = np.random.default_rng(seed)
    words = {name: random.choice(list("abz"), 3000) for name in ("w1", "w2")}
    return pd.DataFrame({"n": random.integers(0, 500, 3000) * scale, **words})


@pytest.fixture
def features(command):
    return featcol.load(command.write("spec.json", SPEC).name)


def test_it_reports_as_the_command_does(features, command):
    frame(1).to_csv("monday.csv", index=False)
    frame(2, 1000).to_csv("tuesday.csv", index=False)
    features.check("monday.csv").save("baseline.json")
    arguments = ["check", "spec.json", "--data=monday.csv"]
    assert Path("baseline.json").read_bytes() == command(*arguments, "-fjson").stdout

    arguments = ["spec.json", "--data=tuesday.csv", "--baseline=baseline.json"]
    report = features.check("tuesday.csv", baseline="baseline.json")
    assert report | {"status": 0} == check(command, *arguments)
    report.save("report.HTML")
    assert Path("report.HTML").read_bytes() == command("check", *arguments, "-fhtml").stdout
    for source in (frame(2, 1000), iter([frame(2, 1000)[:7], frame(2, 1000)[7:]])):
        typed = entry(features.check(source, baseline=Path("baseline.json")))
        assert typed | {"file": "tuesday.csv"} == entry(report)


def test_a_report_is_a_baseline_and_a_verdict(features):
    baseline = features.check(frame(1))
    for kept in (baseline, pickle.loads(pickle.dumps(baseline)), json.loads(json.dumps(baseline))):
        assert features.check(frame(2), kept, max_drift=0.2, strict=True)
    report = features.check(frame(2, 1000), baseline, max_drift=0.2)
    assert not report and not report.ok and named(report, "drift") == ["n"]
    assert report.columns["n"]["drift"] > 5 and "over the 0.2 of max_drift" in repr(report)
    assert features.check(frame(2, 1000), baseline, max_drift=[0.2, {"n": math.inf}])
    few = frame(2)[:20]
    assert features.check(few, baseline) and not features.check(few, baseline, strict=True)


@pytest.mark.parametrize(
    ("gates", "failed"),
    [
        (0, "w1 w2"),
        ({"w2": 0.1}, "w2"),
        ([0.1, {"w2": 0.5}], "w1"),
        ({"w{1..2}": 0.5}, ""),
        ({}, ""),
    ],
)
def test_gates(features, gates, failed):
    assert named(features.check(frame(1), max_oov=gates), "too-many-unknown") == failed.split()


def test_input_options_change_no_column(features):
    frame(1).to_csv("a.csv", index=False, header=False, sep=";")
    options = {"delimiter": ";", "names": ["n", "w1", "w2"], "header": False}
    report = features.check(["a.csv", "a.csv"], features.check(frame(1)), **options)
    assert report.findings == [] and report.columns["n"]["drift"] == 0
    assert (entry(report)["file"], entry(report)["rows"]) == ("a.csv and 1 more", 6000)


def test_faults_of_the_rows_are_findings(features):
    report = features.check({"n": ["1", "x"], "w1": "a", "w2": "b"})
    (finding,) = report.findings
    assert not report and (finding["code"], finding["file"]) == ("bad-row", "<dict>")
    assert finding["message"].startswith("row 1: ")
    lacking = features.check({"n": [1]})
    assert not lacking and lacking.findings[0]["code"] == "bad-data" and lacking.columns == {}


def test_other_faults_are_raised(features):
    def failing():
        yield frame(1)
        raise KeyError("of the source")

    with pytest.raises(KeyError, match="of the source"):
        features.check(failing())
    with pytest.raises(featcol.Error, match="max_drift needs a baseline"):
        features.check(frame(1), max_drift=0.2)
    with pytest.raises(featcol.Error, match='max_oov names "w3"'):
        features.check(frame(1), max_oov={"w3": 0.2})
    with pytest.raises(FileNotFoundError, match="absent.json"):
        features.check(frame(1), "absent.json")
    with pytest.raises(TypeError, match="shuffle"):
        features.check(frame(1), shuffle=True)
