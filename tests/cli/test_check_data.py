"""`check --data`: bad rows, rates and gates."""

from urllib.parse import unquote

import pytest
from checking import check_spec, codes, messages
from support import BAD_DATA, BAD_SPEC, BAD_USAGE, MIB, NUMERIC, SYSTEM_FAILED, make_csv, make_spec

COLOUR = {"type": "vocabulary", "vocabulary_list": ["red", "blue"]}
# Of ten values two are missing, and two of the other eight are unknown.
COLOURS = make_csv(a=["red"] * 5 + ["blue", "", "", "pink", "Red"])


def hashed(size):
    return {"type": "hash_bucket", "hash_bucket_size": size}


def check_data(featcol, spec, data, *args, **options):
    path = featcol.write("data.csv", data).name
    return check_spec(featcol, spec, "--data", path, *args, **options)


def rates(report, name="a"):
    return report["data"][0]["columns"][name]


def test_rates(featcol):
    spec = make_spec({"a": COLOUR}, "sparse")
    report = check_data(featcol, spec, COLOURS)
    assert (report["ok"], report["data"][0]["rows"]) == (True, 10)
    assert rates(report) == {
        "values": 10,
        "missing": 2,
        "missing_rate": 0.2,
        "oov": 2,
        "oov_rate": 0.25,
    }
    table = featcol("check", "spec.json", "--data", "-", stdin=COLOURS).ok().stdout.decode()
    assert table.splitlines()[0] == "spec.json on <stdin>: 10 good rows, 0 bad"
    assert table.splitlines()[2].split() == ["10", "20.00%", "25.00%", "-", "column", '"a"']
    (notice,) = featcol("check", "spec.json", "--data", "data.csv", "-f", "github").stdout.split(
        b"\n"
    )[:-1]
    assert notice.startswith(b"::notice file=spec.json,title=rates::")
    assert b"20.00%25" in notice


def test_a_kept_missing_value_can_be_unknown(featcol):
    spec = make_spec({"a": COLOUR | {"missing": "keep"}}, "sparse")
    assert rates(check_data(featcol, spec, COLOURS))["oov_rate"] == 0.4


@pytest.mark.parametrize(
    ("gates", "expected"),
    [
        (["--max-missing", "0.2", "--max-oov", "0.25"], []),
        (["--max-missing", "0.19"], ["too-many-missing"]),
        (["--max-oov", "0.24"], ["too-many-unknown"]),
        (["--max-missing", "0", "--max-oov", "0"], ["too-many-missing", "too-many-unknown"]),
    ],
)
def test_gates(featcol, gates, expected):
    report = check_data(featcol, make_spec({"a": COLOUR}, "sparse"), COLOURS, *gates)
    assert (report["status"], codes(report)) == (BAD_SPEC if expected else 0, expected)


def test_a_default_does_not_hide_missing_cells(featcol):
    spec = make_spec({"a": NUMERIC}, fields={"a": {"default": 0, "na_values": ["?"]}})
    report = check_data(featcol, spec, make_csv(a=[1, "", "NA", "?"]), "--max-missing", "0.5")
    assert report["data"][0]["fields"]["a"]["missing_rate"] == 0.75
    assert codes(report) == ["too-many-missing"]


def test_a_spec_that_awaits_a_fit_is_measured_as_far_as_it_can_be(featcol):
    columns = {
        "a": {"type": "vocabulary", "fit": {}},
        "n": {"type": "numeric", "key": "row", "fit": {"method": "zscore"}},
        "b": {"type": "bucketized", "column": "n", "boundaries": [0]},
        "row": NUMERIC,
    }
    spec = make_spec(columns, "sparse")
    report = check_data(featcol, spec, COLOURS)
    assert (report["ok"], list(report["data"][0]["columns"])) == (True, ["row"])
    assert report["data"][0]["fields"]["a"]["missing"] == 2
    assert codes(check_data(featcol, spec, COLOURS, "--max-oov", "0.5")) == ["awaits-fit"]


def test_a_gate_fails_without_rows(featcol):
    spec = make_spec({"a": NUMERIC})
    for gates, status in [([], 0), (["--max-missing", "0.5"], BAD_SPEC)]:
        report = check_data(featcol, spec, "a\n", *gates)
        assert (report["status"], codes(report)) == (status, ["no-rows"])


def test_bad_rows_are_listed_then_counted(featcol):
    spec = make_spec({"a": NUMERIC}, dtype="int8")
    report = check_data(featcol, spec, make_csv(a=[1, 999, *["x"] * 24]))
    assert (report["status"], report["data"][0]["bad_rows"]) == (BAD_DATA, 25)
    places = [(each["file"], each["line"]) for each in report["diagnostics"]]
    assert places == [("data.csv", line) for line in [*range(3, 23), None]]
    assert "int8" in messages(report)[0]
    assert messages(report)[-1] == "5 more rows are bad"


def test_a_file_that_cannot_be_read(featcol):
    spec = make_spec({"age": NUMERIC})
    report = check_data(featcol, spec, "agee\n1\n")
    (fault,) = report["diagnostics"]
    assert (report["status"], fault["code"], fault["line"]) == (BAD_DATA, "bad-data", 1)
    assert fault["message"] == 'the header has no name "age"'
    report = check_spec(featcol, spec, "--data", "absent.csv")
    assert (report["status"], codes(report)) == (SYSTEM_FAILED, ["unreadable"])


def test_overrides_apply(featcol):
    spec = make_spec({"a": NUMERIC})
    assert check_data(featcol, spec, "a:b\n1,5:2\n")["status"] == BAD_DATA
    assert check_data(featcol, spec, "a:b\n1,5:2\n", "--delimiter", ":", "--decimal", ",")["ok"]


@pytest.mark.parametrize(
    ("column", "distinct"),
    [
        (hashed(64), 50),
        ({"type": "identity", "num_buckets": 7, "modulo": True}, 50),
        ({"type": "crossed", "keys": ["a", "b"], "hash_bucket_size": 200}, 150),
        ({"type": "vocabulary", "vocabulary_list": ["word"], "num_oov_buckets": 64}, 50),
    ],
)
def test_collisions_are_those_of_a_run(featcol, column, distinct):
    spec = make_spec({"a": column}, "ragged", fields={"a": {"separator": "|"}})
    data = make_csv(a=[*[i % 50 for i in range(300)], ""], b=[i % 3 for i in range(301)])
    ids = len(set(featcol.run(spec, data).lists("x.values")))
    found = rates(check_data(featcol, spec, data))
    assert (found["distinct_values"], found["distinct_ids"]) == (distinct, ids)
    assert (found["collision_rate"], found["sampled"]) == ((distinct - ids) / distinct, False)


@pytest.mark.parametrize("size", [10, 10**6, 10**8])
def test_many_values_are_sampled_in_bounded_memory_whatever_the_threads(featcol, size):
    count = 1_000_000
    spec = make_spec({"a": hashed(size)}, "ids")
    data = "a\n" + "\n".join(map(str, range(count)))
    exact = 1 - len(set(featcol.run(spec, data)["x"].flat)) / count
    found = rates(check_data(featcol, spec, data, "-j", "1", memory=40 * MIB))
    assert found["sampled"]
    assert found["collision_rate"] == pytest.approx(exact, abs=0.01, rel=0)
    assert found["collision_rate"] == pytest.approx(exact, rel=0.2)
    if size == 10**6:
        assert rates(check_data(featcol, spec, data, "-j", "3")) == found


@pytest.mark.parametrize(
    ("field", "cells", "values", "missing"),
    [
        ({"default": 0, "map": {"?": None}}, ["?", "?", "?", "NA"], 4, 4),
        ({"default": 0, "map": {"NA": 1}}, ["NA", "null", "2"], 3, 1),
        ({"default": 0, "map": {"na": 1, "x": None}, "lower": True}, ["NA", "NA", "X"], 3, 1),
        ({"default": 0, "normalize": "nfkc"}, ["\uff2e\uff21", "1"], 2, 1),
        ({"default": 0, "separator": "|"}, ["1|NA|2", ""], 4, 2),
        ({"default": [7, 8], "separator": "|", "shape": [2]}, ["1|NA", "", "1|2"], 6, 3),
        ({"default": 0}, ["bad", "", "bad", "1", "2"], 3, 1),
    ],
)
def test_missing_is_what_a_default_stands_for(featcol, field, cells, values, missing):
    is_list = "separator" in field and "shape" not in field
    output = {"output": "sequence", "length": 3} if is_list else {}
    spec = make_spec({"a": NUMERIC}, fields={"a": field}, **output)
    report = check_data(featcol, spec, make_csv(a=cells), "--max-missing", "0.3")
    counted = report["data"][0]["fields"]["a"]
    assert (counted["values"], counted["missing"]) == (values, missing)
    assert "too-many-missing" in codes(report)


@pytest.mark.parametrize("order", [("bad.csv", "good.csv"), ("good.csv", "bad.csv")])
def test_every_file_is_judged_alone(featcol, order):
    featcol.write("bad.csv", make_csv(a=["pink", "red"]))
    featcol.write("good.csv", make_csv(a=["red"] * 20))
    args = [word for name in order for word in ("--data", name)]
    report = check_spec(featcol, make_spec({"a": COLOUR}, "sparse"), *args, "--max-oov", "0.1")
    assert codes(report) == ["too-many-unknown"]
    unknown = [(each["file"], each["columns"]["a"]["oov"]) for each in report["data"]]
    assert unknown == [(name, name == "bad.csv") for name in order]


def test_a_file_that_cannot_be_read_hides_no_other(featcol):
    featcol.write("bad.csv", "a\nz\n")
    args = ["--data", "absent.csv", "--data", "bad.csv"]
    report = check_spec(featcol, make_spec({"a": NUMERIC}), *args)
    assert (report["status"], codes(report)) == (SYSTEM_FAILED, ["unreadable", "bad-row"])


def test_standard_input_is_read_only_once(featcol):
    featcol.write("spec.json", make_spec({"a": NUMERIC}))
    result = featcol("check", "spec.json", "--data", "-", "--data", "-", stdin="a\n1\n")
    result.fails(BAD_USAGE, "only once")


@pytest.mark.parametrize("stem", ["c", "%" * 150])
def test_a_long_table_is_several_notices_that_github_shows_whole(featcol, stem):
    names = [f"{number}{stem}" for number in range(200)]
    featcol.write("spec.json", make_spec(dict.fromkeys(names, NUMERIC)))
    args = [
        "check",
        "spec.json",
        "--data",
        featcol.write("d.csv", make_csv(**dict.fromkeys(names, [1]))),
    ]
    title, heading, *lines = featcol(*args).ok().stdout.decode().splitlines()
    shown = []
    for notice in featcol(*args, "-f", "github").ok().stdout.decode().splitlines():
        message = notice.removeprefix("::notice file=spec.json,title=rates::")
        table = unquote(message).split("\n")
        assert len(message) <= 4096
        assert table[:2] == [title, heading]
        shown += table[2:]
    assert shown == lines
