"""--baseline and --max-drift."""

import json
import shutil

import numpy as np
import pytest
from checking import check, check_drift, codes, entry, make_baseline, messages, named
from support import BAD_SPEC, BAD_USAGE, NUMERIC, ROOT, SYSTEM_FAILED, make_csv, make_spec

COUNTRIES = {"us": 0.4, "de": 0.3, "in": 0.26, "fr": 0.04}


def words(listed, **members):
    return {"type": "vocabulary", "vocabulary_list": list(listed), "oov": "first", **members}


COLUMNS = {
    "price": NUMERIC | {"fill": 0},
    "country": words(COUNTRIES),
    "item": words(f"i{n}" for n in range(300)),
    "query": words(f"q{n}" for n in range(100)),
    "user": {"type": "hash_bucket", "hash_bucket_size": 10**6},
}
SPEC = make_spec(COLUMNS, "sparse")
GATE = ("--max-drift", "0.2")


def day(seed, count=2000):
    random = np.random.default_rng(seed)
    return {
        "price": random.choice([1, 2, 3, 5, 8], count).tolist(),
        "country": random.choice(list(COUNTRIES), count, p=list(COUNTRIES.values())).tolist(),
        "item": [f"i{n % 300}" for n in random.zipf(1.3, count)],
        "query": [f"q{n}" for n in random.integers(0, 150, count)],  # a third unknown
        "user": [f"u{n}" for n in random.zipf(1.1, count)],
    }


def rows(seed, count=2000, **changed):
    return make_csv(**day(seed, count) | changed)


@pytest.mark.parametrize("count", [200, 5000])
def test_just_the_faulty_columns_fail_and_say_what_moved(featcol, count):
    make_baseline(featcol, SPEC, rows(1, count))
    clean = day(2, count)
    faulty = rows(
        2,
        count,
        price=[1000 * price for price in clean["price"]],
        country=["fr"] * count,
        item=[f"new{n}" if n % 10 < 3 else item for n, item in enumerate(clean["item"])],
    )
    report = check_drift(featcol, faulty, *GATE)
    assert report["status"] == BAD_SPEC and named(report, "drift") == ["country", "item", "price"]
    said = " ".join(messages(report))
    assert "median 3 to 3,000" in said and "unknown 0% to 30%" in said
    assert f'"fr" {100 * day(1, count)["country"].count("fr") / count:.2g}% to 100%' in said


def test_a_rare_word_that_takes_over_is_named(featcol):
    make_baseline(featcol, SPEC, rows(1))
    report = check_drift(featcol, rows(2, item=["i250"] * 2000), *GATE)
    assert '"i250" at most ' in messages(report)[0] and "to 100%" in messages(report)[0]


@pytest.mark.parametrize(
    ("before", "today", "said"),
    [
        ([0] * 9 + [10], [9] * 9 + [10], "share between 0 and 10: 0% to 90%"),
        ([5, 10, 50], [9, 45, 50], "median 10 to 45"),
        ([-1] * 9 + [7.5], [-2] * 9 + [7.5], "share below -1: 0% to 90%"),
    ],
)
def test_a_frequent_number_cannot_move_unseen(featcol, before, today, said):
    make_baseline(featcol, make_spec({"a": NUMERIC}), make_csv(a=before * 200))
    assert said in messages(check_drift(featcol, make_csv(a=today * 200), *GATE))[0]


@pytest.mark.parametrize("missing", ["drop", "reserve"])
def test_new_ids_show_among_very_many(featcol, missing):
    def ids(seed):
        return [7] * 500 + np.random.default_rng(seed).integers(0, 10**5, 3000).tolist()

    column = {"type": "identity", "num_buckets": 10**6, "missing": missing}
    found = make_baseline(featcol, make_spec({"a": column}, "ids"), make_csv(a=ids(1)))
    found = entry(found)["distributions"]["a"]
    assert [(each["name"], each["count"]) for each in found["commonest"]] == [("7", 500)]
    assert sum(found["rest"]["counts"]) == 3000
    assert entry(check_drift(featcol, make_csv(a=ids(1))))["columns"]["a"]["drift"] == 0
    assert codes(check_drift(featcol, make_csv(a=ids(2)), *GATE)) == []
    report = check_drift(featcol, make_csv(a=ids(2) + list(range(200_000, 201_500))), *GATE)
    assert "share above" in messages(report)[0] and "0% to 30%" in messages(report)[0]


def test_values_that_go_missing_are_drift(featcol):
    make_baseline(featcol, SPEC, rows(1))
    report = check_drift(featcol, rows(2, price=[""] * 2000), *GATE)
    assert named(report, "drift") == ["price"] and "missing 0% to 100%" in messages(report)[0]


def stability_index(now, then):
    smoothing = max(0.5 / min(sum(now), sum(then)), 1e-4)
    p, q = np.array(now) / sum(now), np.array(then) / sum(then)
    return np.sum((p - q) * np.log((p + smoothing) / (q + smoothing)))


@pytest.mark.parametrize("count", [300, 20_000])
def test_drift_is_the_stability_index_over_the_baselines_bins(featcol, count):
    random = np.random.default_rng(count)
    spec = make_spec(
        {"n": NUMERIC, "w": words("abc")}, "sparse", fields={"n": {"dtype": "float64"}}
    )
    before = {"n": random.normal(size=count), "w": random.choice(list("abcz"), count)}
    today = {"n": random.normal(0.3, 1.5, 999), "w": random.choice(list("aabzz"), 999)}
    bins = entry(make_baseline(featcol, spec, make_csv(**before)))["distributions"]["n"]["bins"]
    edges = [-np.inf, *bins["edges"], np.inf]
    edges[-2] = np.nextafter(edges[-2], np.inf)
    found = entry(check_drift(featcol, make_csv(**today)))["columns"]
    numbers = [np.histogram(side["n"], edges)[0] for side in (today, before)]
    ids = [[np.sum(side["w"] == word) for word in "abcz"] for side in (today, before)]
    assert found["n"]["drift"] == pytest.approx(stability_index(*numbers))
    assert found["w"]["drift"] == pytest.approx(stability_index(*ids))


def test_the_baselines_own_data_has_no_drift(featcol):
    make_baseline(featcol, SPEC, rows(1))
    report = check_drift(featcol, rows(1), "--max-drift", "0")
    assert [column["drift"] for column in entry(report)["columns"].values()] == [0] * 5
    assert report["ok"]


@pytest.mark.parametrize(("before", "today"), [(200, 200), (30, 2000), (2000, 30), (2000, 2000)])
def test_chance_fails_none_of_many_columns(featcol, before, today):
    kinds = {
        "n": (NUMERIC, lambda random, size: random.lognormal(size=size).round(2)),
        "z": (NUMERIC, lambda random, size: random.poisson(0.1, size)),
        "few": (
            {"type": "identity", "num_buckets": 20},
            lambda random, size: random.integers(0, 20, size),
        ),
        "many": (COLUMNS["user"], lambda random, size: random.zipf(1.2, size)),
    }

    def sample(seed, size):
        random = np.random.default_rng(seed)
        cells = {
            f"{name}{n}": draw(random, size) for name, (_, draw) in kinds.items() for n in range(50)
        }
        return make_csv(**cells)

    columns = {f"{name}{{0..49}}": column for name, (column, _) in kinds.items()}
    make_baseline(featcol, make_spec(columns, "sparse"), sample(1, before))
    report = check_drift(featcol, sample(2, today), "--max-drift", "0")
    assert codes(report) == ["too-few-rows"] and len(entry(report)["columns"]) == 200


def test_too_few_rows_are_told_only_where_they_matter(featcol):
    make_baseline(featcol, SPEC, rows(1, 5000))
    assert codes(check_drift(featcol, rows(2, 5000), *GATE)) == []
    few = check_drift(featcol, rows(2, 50), *GATE)
    assert few["ok"] and "with 50 here and 5,000 in the baseline" in messages(few)[0]
    assert check_drift(featcol, rows(2, 50), *GATE, "--strict")["status"] == BAD_SPEC
    assert codes(check_drift(featcol, rows(2, 50), "--max-drift", "9")) == []


def test_the_items_of_a_row_are_no_more_evidence_than_the_row(featcol):
    spec = make_spec({"a": words("xy")}, "ragged", fields={"a": {"separator": "|"}})

    def lists(xs):
        return make_csv(a=["|".join(word * 100) for word in "x" * xs + "y" * (20 - xs)])

    make_baseline(featcol, spec, lists(13))
    assert codes(check_drift(featcol, lists(7), *GATE)) == ["too-few-rows"]


def test_drift_beyond_chance_passes_below_the_gate(featcol):
    make_baseline(featcol, SPEC, rows(1))
    today = rows(2, price=[8] * 300 + day(2)["price"][300:])
    price = entry(check_drift(featcol, today))["columns"]["price"]
    assert price["drift_bound"] < price["drift"] < 0.2
    assert named(check_drift(featcol, today, *GATE), "drift") == []
    assert named(check_drift(featcol, today, *GATE, "--max-drift", "price=0.05"), "drift") == [
        "price"
    ]


def test_the_table_brackets_what_chance_could_do(featcol):
    make_baseline(featcol, SPEC, rows(1))
    columns = entry(check_drift(featcol, rows(2, country=["fr"] * 2000)))["columns"]
    result = featcol("check", "spec.json", "--data=today.csv", "--baseline=baseline.json").ok()
    assert f'({columns["price"]["drift"]:.3f})  column "price"' in result.stdout.decode()
    assert f' {columns["country"]["drift"]:.3f}   column "country"' in result.stdout.decode()


def changed(featcol, **columns):
    return featcol.write("changed.json", make_spec(COLUMNS | columns, "sparse")).name


@pytest.mark.parametrize("oov", [{"oov": "first"}, {"oov": "last", "num_oov_buckets": 2}], ids=str)
def test_a_grown_vocabulary_has_the_drift_that_it_had(featcol, oov):
    old, new = (words((f"q{n}" for n in range(size)), **oov) for size in (100, 140))
    make_baseline(featcol, make_spec(COLUMNS | {"query": old}, "sparse"), rows(1))
    then = entry(check_drift(featcol, rows(2)))["columns"]["query"]
    report = check_drift(featcol, rows(2), *GATE, spec=changed(featcol, query=new))
    now = entry(report)["columns"]["query"]
    assert report["ok"] and now["drift"] == then["drift"] and now["oov"] < then["oov"]
    fresh = check_drift(featcol, rows(2, query=["q120"] * 2000), *GATE, spec="changed.json")
    assert "unknown or added since" in messages(fresh)[0]


@pytest.mark.parametrize(
    ("name", "column", "why"),
    [
        ("country", words(["de", "us", "in", "fr"]), "has changed"),
        ("country", words(["us", "de", "in"]), "has changed"),
        ("country", words([*COUNTRIES, "jp"], num_oov_buckets=2), "has changed"),
        ("price", COLUMNS["price"] | {"expr": "x + 1"}, "has changed"),
        ("price", {"type": "bucketized", "boundaries": [2]}, "has changed"),
        ("user", COLUMNS["user"] | {"hash": "xxh3"}, "has changed"),
        ("fresh", NUMERIC | {"key": "price"}, "no distribution"),
    ],
)
def test_any_other_change_is_named_and_fails_the_gate(featcol, name, column, why):
    make_baseline(featcol, SPEC, rows(1))
    spec = changed(featcol, **{name: column})
    report = check_drift(featcol, rows(1), "--max-drift=1", spec=spec)
    assert report["status"] == BAD_SPEC and named(report, "not-compared") == [name]
    assert why in messages(report)[0] and entry(report)["columns"][name]["drift"] is None
    ungated = check_drift(featcol, rows(1), spec=spec)
    assert ungated["ok"] and named(ungated, "not-compared") == [name]
    assert (
        codes(check_drift(featcol, rows(1), "--max-drift=1", f"--max-drift={name}=inf", spec=spec))
        == []
    )


def test_another_spelling_of_the_file_is_no_change(featcol):
    make_baseline(featcol, SPEC, rows(1))
    report = check_drift(featcol, rows(1).replace(",", ";"), "--max-drift=1", "--delimiter=;")
    assert codes(report) == []


def test_a_gate_with_nothing_to_measure_fails(featcol):
    make_baseline(featcol, SPEC, rows(1))
    empty = check_drift(featcol, rows(1, 0), *GATE)
    assert (empty["status"], codes(empty)) == (BAD_SPEC, ["no-rows"])
    spec = changed(featcol, price={"type": "numeric", "fit": {"method": "zscore"}})
    assert named(check_drift(featcol, rows(1), *GATE, spec=spec), "awaits-fit") == ["price"]
    make_baseline(featcol, SPEC, rows(1, 0))
    assert named(check_drift(featcol, rows(1), *GATE), "not-compared") == sorted(COLUMNS)


def test_a_report_without_distributions_is_named(featcol):
    report = make_baseline(featcol, SPEC, rows(1))
    del entry(report)["distributions"]
    featcol.write("baseline.json", report)
    assert named(check_drift(featcol, rows(1), *GATE), "not-compared") == sorted(COLUMNS)


def damage(report, name, **members):
    entry(report)["distributions"][name] |= members
    return report


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda report: "", "is empty"),
        (lambda report: json.dumps(report)[:-9], ""),
        (lambda report: SPEC, "no report of featcol check"),
        (lambda report: report | {"format_version": 2}, "later format"),
        (lambda report: report | {"data": []}, "on no data"),
        (lambda report: report | {"data": [7]}, "damaged"),
        (lambda report: damage(report, "price", bins={"edges": [2, 1], "counts": [1]}), '"price"'),
        (lambda report: damage(report, "price", bins={"edges": [1], "counts": [1]}), '"price"'),
        (lambda report: damage(report, "item", missing=-1), '"item"'),
    ],
)
def test_a_faulty_baseline_fails(featcol, edit, said):
    featcol.write("baseline.json", edit(make_baseline(featcol, SPEC, rows(1, 50))))
    report = check_drift(featcol, rows(1, 50))
    assert (report["status"], codes(report)) == (BAD_SPEC, ["bad-baseline"])
    assert said in messages(report)[0]


def test_a_baseline_of_odd_words_reads_back(featcol):
    featcol.write("words.txt", b"a\0b\n\xff\xfe\n" + "😀\\udc00\n".encode() + b"long" * 99)
    column = {"type": "vocabulary", "vocabulary_file": "words.txt"}
    featcol.write("spec.json", make_spec({"a": column}, "ragged", input={"encoding": "bytes"}))
    data = b"a\n" + (featcol.folder / "words.txt").read_bytes()
    made = featcol("check", "spec.json", "-f", "json", "--data", featcol.write("a.csv", data))
    assert len(entry(json.loads(made.ok().stdout))["distributions"]["a"]["commonest"]) == 4
    featcol.write("baseline.json", made.stdout)
    assert entry(check_drift(featcol, data))["columns"]["a"]["drift"] == 0


def test_wrong_usage(featcol):
    make_baseline(featcol, SPEC, rows(1, 50))
    data = ("check", "spec.json", "--data=before.csv")
    featcol(*data, *GATE).fails(BAD_USAGE, "--max-drift needs --baseline")
    featcol("check", "spec.json", "--baseline=baseline.json").fails(BAD_USAGE, "needs --data")
    featcol(*data, "--baseline=absent.json").fails(SYSTEM_FAILED, "absent.json")
    featcol(*data, "--baseline=baseline.json", "--baseline=b.json").fails(BAD_USAGE, "twice")
    featcol(*data, "--baseline=before.csv").fails(BAD_SPEC, "make it anew")
    featcol.write("baseline.json", featcol(*data, "--data=before.csv", "-f", "json").stdout)
    featcol(*data, "--baseline=baseline.json").fails(BAD_USAGE, "reports on 2 files")


def test_a_report_on_several_specs_serves_each(featcol):
    other = changed(featcol, price=NUMERIC | {"expr": "-x"})
    make_baseline(featcol, SPEC, rows(1), other)
    assert codes(check_drift(featcol, rows(1), other, "--max-drift=1")) == []


def test_a_stored_baseline_is_still_read(featcol):
    shutil.copytree(ROOT / "tests/stored/baseline-1", featcol.folder, dirs_exist_ok=True)
    report = check(
        featcol, "spec.json", "--data=rows.csv", "--baseline=baseline.json", "--max-drift=9"
    )
    stored = entry(json.loads((featcol.folder / "baseline.json").read_text()))["distributions"]
    assert codes(report) == [] and len(stored) == 15
    drifts = {name: column["drift"] for name, column in entry(report)["columns"].items()}
    assert drifts == dict.fromkeys(stored, 0)
