"""Gates of single columns."""

import pytest
from checking import check_spec, codes, named
from support import BAD_USAGE, NUMERIC, make_csv, make_spec

WORDS = {"type": "vocabulary", "vocabulary_list": ["x"], "num_oov_buckets": 1}
SPEC = make_spec(
    {
        "c{1..3}": WORDS,
        "a=b,c": WORDS | {"key": "c1"},
        "hot": {"type": "indicator", "column": "c3"},
        "n": NUMERIC | {"key": "filled"},
        "j": NUMERIC | {"key": "t.v", "fill": 0},
        "unused": WORDS | {"key": "c1"},
    },
    "sparse",
    fields={"filled": {"default": 0}},
    of=["c{1..2}", "a=b,c", "hot", "n", "j"],
) | {"joins": {"t": {"file": "table.csv", "key": "k"}}}
# Half of each are unknown, missing or unmatched.
ROWS = make_csv(c1="xy", c2="xy", c3="xy", filled=["", 1], k="ab")


@pytest.fixture(autouse=True)
def files(featcol):
    featcol.write("table.csv", "k,v\na,1\n")
    featcol.write("a.csv", ROWS)


@pytest.mark.parametrize(
    ("gates", "failed"),
    [
        ("c1=0.4", "c1"),
        ("c1=0.5", ""),
        ("c{1..2}=0", "c1 c2"),
        ("c1,c3=0", "c1 c3"),
        ("a=b,c=0", "a=b,c"),
        ("hot=0", "c3"),
        ("t=0.1", "t"),
        ("0.1 c{1..3}=0.6 t=1", "a=b,c"),
        ("c{1..3}=0.6 t=1 0.1", "a=b,c"),
        ("c{1..3}=0 c2=1", "c1 c3"),
        ("0.1 0.9", ""),
    ],
)
def test_a_columns_gate_stands_for_the_general_one(featcol, gates, failed):
    arguments = [f"--max-oov={gate}" for gate in gates.split()]
    report = check_spec(featcol, SPEC, "--data=a.csv", *arguments)
    assert named(report, "too-many-unknown") == failed.split() and report["ok"] == (not failed)


@pytest.mark.parametrize(
    ("gates", "failed"),
    [("n=0.1", "filled"), ("filled=0.1", "filled"), ("0.1 n=0.5", "j"), ("j=0", "j")],
)
def test_a_columns_gate_reaches_the_field_that_counts_for_it(featcol, gates, failed):
    arguments = [f"--max-missing={gate}" for gate in gates.split()]
    assert named(check_spec(featcol, SPEC, "--data=a.csv", *arguments), "too-many-missing") == [
        failed
    ]


@pytest.mark.parametrize(
    ("gate", "said"),
    [
        ("--max-oov=hott=0.1", 'the nearest is "hot"'),
        ("--max-oov=c{1..4}=0.1", '"c4", which is no column'),
        ("--max-oov=unused=0.1", "none of the checked outputs reads"),
        ("--max-oov=n=0.1", "no rate of unknown values"),
        ("--max-missing=t=0.1", "no rate of missing values"),
        ("--max-missing=k=0.1", "name a column that reads it"),
        ("--max-oov=c1=5", "from 0 to 1"),
        ("--max-oov=c1=inf", "from 0 to 1"),
        ("--max-oov=c1=", "from 0 to 1"),
        ("--max-oov=c1", "from 0 to 1"),
        ("--max-oov==0.1", "--max-oov"),
        ("--max-oov=c{1..=0.1", "--max-oov"),
    ],
)
def test_a_gate_that_could_hold_nothing_is_wrong_usage(featcol, gate, said):
    featcol.write("spec.json", SPEC)
    featcol("check", "spec.json", "--data=a.csv", gate).fails(BAD_USAGE, said)


@pytest.mark.parametrize("gates", ["a=0.1 b=1", "b=1 a=0.1", "0.1 b=1", "a=0.1"])
def test_a_shared_field_takes_the_strictest_gate(featcol, gates):
    spec = make_spec({"{a,b}": NUMERIC | {"key": "filled"}}, fields=SPEC["fields"])
    arguments = [f"--max-missing={gate}" for gate in gates.split()]
    assert codes(check_spec(featcol, spec, "--data=a.csv", *arguments)) == ["too-many-missing"]


def test_only_a_gated_column_must_be_fitted(featcol):
    spec = make_spec({"c1": WORDS, "c2": {"type": "vocabulary", "fit": {}}}, "sparse")
    assert codes(check_spec(featcol, spec, "--data=a.csv", "--max-oov=c1=0.9")) == []
    assert codes(check_spec(featcol, spec, "--data=a.csv", "--max-oov=c2=0.9")) == ["awaits-fit"]
