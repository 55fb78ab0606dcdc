"""`check --against`: by example, and by mutating one spec that has every type and member."""

import copy
import io
import json
import random
import struct

import numpy as np
import pytest
import schema
from checking import check, codes, messages
from hashes import fingerprint_cat, seeded_xxh3, xxh3
from support import BAD_SPEC, NUMERIC, SYSTEM_FAILED, make_csv, make_spec

HASHED = {"type": "hash_bucket", "hash_bucket_size": 100}
COLOURS = ["red", "green", "blue"]


def words(listed, **members):
    return {"type": "vocabulary", "vocabulary_list": listed, **members}


def against(featcol, old, new):
    featcol.write("old/spec.json", old)
    featcol.write("new/spec.json", new)
    report = check(featcol, "new/spec.json", "--against", "old/spec.json")
    report["diagnostics"] = [each for each in report["diagnostics"] if each["severity"] == "error"]
    return report


def test_each_change_is_listed_at_its_place(featcol):
    old = make_spec({"C{1..2}": HASHED, "c": words(COLOURS)}, "ids")
    new = make_spec(
        {"C{1..2}": HASHED | {"hash_bucket_size": 101}, "c": words(COLOURS[::-1])},
        "ids",
        input={"trim": False},
        fields={"c": {"lower": True}},
        dtype="int32",
    )
    old["outputs"]["y"] = old["outputs"]["x"]
    report = against(featcol, old, new)
    assert report["status"] == BAD_SPEC
    assert [(each["code"], each["path"]) for each in report["diagnostics"]] == [
        ("input-changed", "$.input.trim"),
        ("field-changed", "$.fields.c.lower"),
        ("column-changed", '$.columns["C{1..2}"].hash_bucket_size'),
        ("column-changed", '$.columns["C{1..2}"].hash_bucket_size'),
        ("column-changed", "$.columns.c.vocabulary_list"),
        ("output-removed", "$.outputs"),
        ("output-changed", "$.outputs.x.dtype"),
    ]
    assert 'column "C2": "hash_bucket_size" changed from 100 to 101' in messages(report)


def test_slots_that_move_come_and_go(featcol):
    columns = dict.fromkeys("abcd", NUMERIC)
    report = against(featcol, make_spec(columns, of=[*"abc"]), make_spec(columns, of=[*"dba"]))
    assert messages(report) == [
        'output "x": the column "a" moved from place 0 to 2',
        'output "x": the column "c" is no longer read',
        'output "x": the column "d" is added',
    ]


def test_files_are_compared_by_their_contents(featcol):
    spec = make_spec(
        {
            "c": {"type": "vocabulary", "vocabulary_file": "words.txt"},
            "e": {"type": "embedding", "column": "c", "dimension": 2, "weights": "table.npy"},
        },
        of=["e"],
    )
    table = np.arange(20, dtype=np.float32).reshape(10, 2)
    featcol.write("old/words.txt", "\n".join("abcdefghij"))
    featcol.write("old/table.npy", table)
    featcol.write("new/words.txt", "\ufeff" + "\r\n".join("abcdefghij") + "\r\n")
    featcol.write("new/table.npy", np.asfortranarray(table, np.float64))
    assert against(featcol, spec, spec)["ok"]
    featcol.write("new/words.txt", "\n".join("abcdefgihj"))
    table[9, 1] = 0.5
    featcol.write("new/table.npy", table)
    assert messages(against(featcol, spec, spec)) == [
        'column "c": the vocabulary changed first at item 7, from "h" to "i" (10 items, now 10)',
        'column "e": "weights" changed first at item 19, from 19 to 0.5 (20 items, now 20)',
    ]


def test_text_too_long_to_show_is_compared_whole(featcol):
    def spec(ending):
        field = {"separator": "-" * 200 + ending, "map": {"k" * 200 + ending: "v"}}
        column = {"type": "numeric", "expr": "len(x)" + " + 0" * 100 + " + " + ending}
        return make_spec({"a": column}, fields={"a": field})

    assert len(against(featcol, spec("1"), spec("2"))["diagnostics"]) == 3


def with_output(spec, name, column, kind):
    spec = copy.deepcopy(spec)
    spec["columns"][name] = column
    spec["outputs"]["added"] = {"type": kind, "columns": [name]}
    return spec


def test_a_new_output_that_changes_an_inferred_dtype(featcol):
    old = make_spec({"a": HASHED}, "ids")
    new = with_output(old, "b", {"type": "identity", "key": "a", "num_buckets": 9}, "ids")
    assert featcol.run(old, "a\n007\n").lists("x") != featcol.run(new, "a\n007\n").lists("x")
    (message,) = messages(against(featcol, old, new))
    assert 'field "a": "dtype" changed from string to int64' in message
    assert "new ones too" in message


def test_a_new_output_that_shares_a_table_and_so_changes_the_order(featcol):
    table = {"type": "embedding", "column": "a", "dimension": 1, "table": "t"}
    table["initializer"] = "truncated_normal"
    columns = {"a": HASHED, "e": table, "i": {"type": "indicator", "column": "a"}}
    old = make_spec(columns, of=["e", "i"], order="tensorflow")
    new = with_output(old, "f", table, "dense")
    assert featcol.run(old, "a\nz\n").lists("x") != featcol.run(new, "a\nz\n").lists("x")
    assert codes(against(featcol, old, new)) == ["output-changed"] * 2


def test_specs_that_await_a_fit(featcol):
    fitted = {"type": "vocabulary", "fit": {}}
    old = make_spec({"a": fitted}, "ids")
    assert against(featcol, old, make_spec({"a": fitted | {"fit": {"min_count": 1}}}, "ids"))["ok"]
    for column in (fitted | {"fit": {"min_count": 2}}, fitted | {"fit": {"max_size": 2}}):
        assert codes(against(featcol, old, make_spec({"a": column}, "ids"))) == ["column-changed"]
    assert not against(featcol, make_spec({"a": words(COLOURS, fit={})}, "ids"), old)["ok"]
    pooled = with_output(old, "b", {"type": "vocabulary", "vocabulary_of": "a"}, "ids")
    assert "what its fit counts changed" in messages(against(featcol, old, pooled))[0]


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("numeric", {"method": "zscore"}, {"method": "minmax"}),
        ("numeric", {"fill": "mean"}, {"fill": "median"}),
        ("bucketized", {"num_buckets": 4}, {"num_buckets": 5}),
    ],
)
def test_what_a_fit_is_asked_for(featcol, kind, old, new):
    specs = [make_spec({"a": {"type": kind, "fit": fit}}) for fit in (old, new)]
    assert codes(against(featcol, *specs)) == ["column-changed"]


def test_raw_keys_matter_even_where_no_key_moves(featcol):
    cross = {"type": "crossed", "keys": ["a", "b"], "hash_bucket_size": 10}
    old, new = (
        make_spec({"c": cross | {"raw_keys": raw}}, "ragged") for raw in ("dense", "sparse")
    )
    data = "a,b\nx,\n"
    assert featcol.run(old, data).ragged("x") != featcol.run(new, data).ragged("x")
    assert codes(against(featcol, old, new)) == ["column-changed"]


def test_names_count_by_their_places(featcol):
    def spec(names, key):
        return make_spec({"n": NUMERIC | {"key": key}}, input={"header": False, "names": names})

    assert against(featcol, spec(["a", "b"], "a"), spec(["A", "B"], "A"))["ok"]
    skipping, place = messages(against(featcol, spec(["a", "b"], "a"), spec(["b", "a"], "a")))
    assert skipping.startswith('input: "names" changed')
    assert place == 'field "a": its place in "names" changed from 0 to 1'


def test_overrides_cannot_hide_a_change(featcol):
    featcol.write("old.json", make_spec({"a": NUMERIC}, input={"delimiter": ";"}))
    featcol.write("new.json", make_spec({"a": NUMERIC}, input={"delimiter": "|"}))
    featcol.write("a.csv", "a;b\n1;2\n")
    arguments = ["--against", "old.json", "--data", "a.csv", "--delimiter", ";"]
    assert codes(check(featcol, "new.json", *arguments)) == ["input-changed"]


def test_an_old_spec_that_cannot_be_used_fails(featcol):
    spec = make_spec({"a": NUMERIC})
    (fault,) = against(featcol, "{", spec)["diagnostics"]
    assert (fault["file"], fault["code"]) == ("old/spec.json", "json-syntax")
    assert check(featcol, "new/spec.json", "--against", "absent.json")["status"] == SYSTEM_FAILED


# The property: whatever changes a tensor, or which rows are good, fails.


def sums_file(kind, folds):
    """Of a hash_bucket column with 3 ids, as docs/stored.md lays it out."""
    settings = seeded_xxh3("hash_bucket_size", fingerprint_cat(fingerprint_cat(3, 0), 3))
    heading = [seeded_xxh3(kind, seeded_xxh3("code", folds) if folds > 1 else folds)]
    heading += [0, seeded_xxh3("hash_bucket", fingerprint_cat(settings, 1))]
    ids = [(0, 1), (1, 2), (2, 3), (2**63 - 1, 6)]
    cells = [(each, fold, count, count + fold, 0) for each, count in ids for fold in range(folds)]
    numbers = [*heading, 17, 2, *(number for cell in cells for number in cell)]
    return b"featcol sums 1\n\0" + struct.pack(f"<{len(numbers)}Q", *numbers)


def encoding(kind, **members):
    checksum = f"{xxh3(sums_file(kind, members.get('folds', 1))):016x}"
    return {"type": kind, "column": "third", "fit": {}, "checksum": checksum, **members}


RANDOM_TABLE = {"type": "embedding", "dimension": 2, "initializer": "truncated_normal"}
BASE = {
    "version": 1,
    "input": {"na_values": ["?"]},
    "fields": {
        "tags": {"separator": "|"},
        "amounts": {"separator": "|"},
        "pair": {"from": ["age", "score"], "default": 1},
        "flag": {"map": {"yes": 1, "no": 0}, "default": 0},
        "day": {"format": "%d/%m/%Y"},
    },
    "columns": {
        "age": {"type": "numeric", "fill": 7},
        "pair": {"type": "numeric", "center": [1, 2]},
        "flag": NUMERIC,
        "month": {"type": "numeric", "key": "day", "expr": "month(x) + flag"},
        "band": {"type": "bucketized", "key": "score", "boundaries": [10, 50]},
        "{city,code}": HASHED,
        "colour": words(COLOURS),
        "tags": {"type": "vocabulary", "vocabulary_file": "words.txt", "num_oov_buckets": 2},
        "shade": {"type": "vocabulary", "vocabulary_of": "colour"},
        "spare": words(COLOURS[::-1], key="shade"),
        "size": {"type": "identity", "num_buckets": 20},
        "cross": {"type": "crossed", "keys": ["city", {"column": "band"}], "hash_bucket_size": 50},
        "weighed": {"type": "weighted", "column": "tags", "weight_key": "amounts"},
        "hot": {"type": "indicator", "column": "colour"},
        "random": RANDOM_TABLE | {"column": "weighed"},
        "trained": {"type": "embedding", "column": "shade", "dimension": 2, "weights": "a.npy"},
        "third": HASHED | {"key": "shade", "hash_bucket_size": 3},
        "seen": encoding("count", counts_file="seen.sums"),
        "rate": encoding("target_mean", sums_file="r.sums", target="flag", folds=2, fold_by="code"),
    },
    "outputs": {
        "dense": {"type": "dense", "columns": ["pair", "age", "month", "hot", "random", "trained"]},
        "ids": {"type": "ids", "columns": ["{city,code}", "size", "colour"], "pad_value": -1},
        "sparse": {"type": "sparse", "columns": ["flag", "cross", "band"]},
        "encoded": {"type": "dense", "columns": ["seen", "rate"]},
        "ragged": {"type": "ragged", "columns": ["weighed"]},
        "sequence": {"type": "sequence", "columns": ["tags"], "length": 2, "keep": "first"},
    },
}
FILES = {
    "words.txt": "a\nb\nc\n",
    "other.txt": "a\nc\nb\n",
    "seen.sums": sums_file("count", 1),
    "r.sums": sums_file("target_mean", 2),
    "a.npy": np.arange(6, dtype=np.float32).reshape(3, 2),
    "b.npy": np.arange(6, dtype=np.float32).reshape(3, 2) + 1,
}
CELLS = {
    "age": ["3", "41", "", "0.1", "16777217", "?", "1,000"],
    "score": ["3", "10", "55", "80", ""],
    "city": ["Oslo", "oslo", "\ufb01n", "", "?", "Bonn ", "red"],
    "code": ["007", "7", "3", "12"],
    "colour": [*COLOURS, "Red", "pink", ""],
    "shade": [*COLOURS, "a"],
    "size": ["3", "11", "19", "", "-1", "25"],
    "tags": ["a|b", "c|b|a", "z|A", "y|c"],
    "amounts": ["1|2", "3|0.5", "1|2|3"],
    "flag": ["yes", "no", ""],
    "day": ["01/02/2020", "03/04/2021"],
}
# What a member may be set to. Most make sense for only some declarations.
VALUES = {
    "header": [False],
    "names": [["row", "score", "age", *list(CELLS)[2:]]],
    "delimiter": [";"],
    "quote": [False, "'"],
    "escape": ["\\"],
    "pad_rows": [True],
    "trim": [False],
    "comment": ["1"],
    "skip_lines": [1],
    "skip_empty_rows": [False],
    "na_values": [["red", "3", "Oslo", "a", "yes"], []],
    "decimal": [","],
    "thousands": [","],
    "encoding": ["latin1"],
    "from": ["size", "colour", ["score", "age"]],
    "dtype": ["int64", "float64", "string", "int32"],
    "separator": [" "],
    "list": [True],
    "unit": ["$"],
    "shape": [[2], [-1, 1]],
    "default": [3, "red", [1, 2]],
    "normalize": ["nfkc"],
    "lower": [True],
    "map": [{"yes": 2, "no": 0}, {"red": "blue", "3": "4"}],
    "base": [16],
    "format": ["%m/%d/%Y"],
    "key": ["size", "shade"],
    "column": ["flag", "colour", "shade", "band"],
    "expr": ["x + 1", "month(x) - flag", "month(x) + score"],
    "fill": [8, "nan"],
    "center": [1, [2, 1]],
    "scale": [2],
    "fit": [{"num_buckets": 3}, {"min_count": 2}, {"method": "zscore"}, {"smoothing": 1}],
    "boundaries": [[10, 60], [10, 50, 70]],
    "hash_bucket_size": [99],
    "hash": ["xxh3", "legacy"],
    "missing": ["reserve", "keep"],
    "vocabulary_list": [["green", "red", "blue"], ["red", "green", "pink"]],
    "vocabulary_file": ["other.txt"],
    "vocabulary_size": [2],
    "vocabulary_of": ["spare"],
    "num_oov_buckets": [1, 3],
    "default_value": [1],
    "oov": ["first", "error"],
    "num_buckets": [5],
    "modulo": [True],
    "keys": [["city", "colour"], ["colour", "city"], ["city", {"column": "size"}]],
    "hash_key": [5],
    "raw_keys": ["sparse"],
    "weight_key": ["pair"],
    "dimension": [3],
    "combiner": ["sum", "sqrtn"],
    "max_norm": [0.25],
    "weights": ["b.npy"],
    "table": ["t"],
    "initializer": [{"uniform": [0, 1]}],
    "seed": [1],
    "target": ["age"],
    "fold_by": [],  # With the next five: no other value suits the file.
    "folds": [],
    "counts_file": [],
    "sums_file": [],
    "checksum": [],
    "target_checksum": [],
    "counted": [],
    "columns": [["band", "flag", "cross"], ["tags"], ["age", "pair"], ["size", "colour"]],
    "order": ["tensorflow"],
    "pad_value": [-2],
    "layout": ["coo"],
    "length": [3],
    "keep": ["last"],
    "pad": ["left"],
}
UNDECLARED_FIELDS = ["age", "city", "code", "colour", "size"]


def rows():
    rng = random.Random(1)
    text = make_csv(**{name: rng.choices(cells, k=150) for name, cells in CELLS.items()})
    return text.replace('"Bonn "', "Bonn ") + "," * len(CELLS) + "\n"


def declarations(spec):
    """Each object whose members can be mutated: its path, and its definition in the schema."""
    yield ("input",), "input"
    for name in [*spec["fields"], *UNDECLARED_FIELDS]:
        yield ("fields", name), "field"
    for noun in ("column", "output"):
        for name, declaration in spec[noun + "s"].items():
            yield (noun + "s", name), f"{declaration['type']}_{noun}"


def mutations():
    """Every (path, member, value), where None removes the member."""
    return [
        (path, member, value)
        for path, definition in declarations(BASE)
        for member in sorted(schema.members(definition) - {"type", "description"})
        for value in [*VALUES[member], None]
        if mutated([(path, member, value)]) != mutated([(path, "description", None)])
    ]


def mutated(changes):
    spec = json.loads(json.dumps(BASE))
    for path, member, value in changes:
        declaration = spec
        for step in path:
            declaration = declaration.setdefault(step, {})
        declaration.pop(member, None)
        declaration |= {} if value is None else {member: value}
    return spec


class Trial:
    """Specs in one folder, with what each makes of the same rows."""

    def __init__(self, featcol):
        self.featcol = featcol
        for name, content in (FILES | {"input.csv": rows()}).items():
            featcol.write(name, content)

    def write(self, specs):
        """The names of those that are valid."""
        names = [self.featcol.write(f"{i}.json", spec).name for i, spec in enumerate(specs)]
        faulty = self.failed(*names)
        return [name for name in names if name not in faulty]

    def failed(self, *args):
        found = check(self.featcol, *args)["diagnostics"]
        return {each["spec"] for each in found if each["severity"] == "error"}

    def tensors(self, name):
        result = self.featcol("run", name, "input.csv", "-o", "out", "--on-error", "skip")
        if result.status != 0:
            return None
        return {path: data for path, data in result.files.items() if path.endswith(".npy")}

    def changed_unnoticed(self, old, names):
        passed = set(names) - self.failed(*names, "--against", old)
        before = self.tensors(old)
        return sorted(name for name in passed if self.tensors(name) != before)


def test_the_mutated_spec_has_every_type_and_gives_rows(featcol):
    """With test_schema.py, this makes a type or member that `--against` overlooks fail a test."""
    for noun in ("column", "output"):
        assert {each["type"] for each in BASE[noun + "s"].values()} == set(schema.types(noun))
    trial = Trial(featcol)
    (name,) = trial.write([BASE])
    assert check(featcol, name, "--against", name)["ok"]
    assert len(np.load(io.BytesIO(trial.tensors(name)["dense.npy"]))) > 30


def test_any_one_mutation_that_changes_a_tensor_fails(featcol):
    trial = Trial(featcol)
    changes = mutations()
    old = featcol.write("old.json", BASE).name
    names = trial.write([mutated([change]) for change in changes])
    made = {name: changes[int(name.removesuffix(".json"))] for name in names}
    assert [made[name] for name in trial.changed_unnoticed(old, names)] == []
    # No member is passed over for want of a valid mutation. These have tests of their own.
    failed = trial.failed(*names, "--against", old)
    apart = {"header", "list", "target", "folds", "fold_by", "counted"}
    apart |= {"checksum", "target_checksum"}
    assert set(VALUES) - {made[name][1] for name in failed} == apart


@pytest.mark.parametrize("seed", range(6))
def test_mutations_of_a_mutated_spec(featcol, seed):
    """Members act on each other, so the old spec has mutations too."""
    rng = random.Random(seed)
    trial = Trial(featcol)
    changes = [change for change in mutations() if change[0] != ("input",)]
    valid = trial.write([mutated([change]) for change in changes])
    changes = [changes[int(name.removesuffix(".json"))] for name in valid]
    starts = [rng.sample(changes, 6) for _ in range(20)]
    old = next(name for name in trial.write(map(mutated, starts)) if trial.tensors(name))
    start = starts[int(old.removesuffix(".json"))]
    featcol.write("old.json", mutated(start))
    further = [[*start, *rng.sample(changes, rng.choice([1, 1, 2]))] for _ in range(120)]
    names = trial.write(map(mutated, further))
    assert len(names) > 60
    assert trial.changed_unnoticed("old.json", names) == []


def test_a_header_that_becomes_data(featcol):
    def spec(header):
        return make_spec({"a": HASHED}, "ids", input={"header": header, "names": ["a"]})

    assert codes(against(featcol, spec(True), spec(False))) == ["input-changed"]


def test_a_cell_that_becomes_a_list(featcol):
    def spec(**field):
        return make_spec({"a": HASHED}, "ragged", fields={"a": field})

    assert against(featcol, spec(list=True), spec(list=True))["ok"]
    for old in (spec(), spec(separator=",")):
        report = against(featcol, old, spec(list=True))
        assert set(codes(report)) == {"field-changed"}
        assert '"list" changed from false to true' in report["diagnostics"][-1]["message"]


# The other way round: what changes no tensor passes.


def shuffled(node, rng):
    if isinstance(node, dict):
        return {name: shuffled(node[name], rng) for name in rng.sample(list(node), len(node))}
    return [shuffled(item, rng) for item in node] if isinstance(node, list) else node


def with_defaults_stated():
    spec = mutated([])
    for path, definition in declarations(BASE):
        declaration = spec
        for step in path:
            declaration = declaration.setdefault(step, {})
        for name, member in schema.DEFINITIONS[definition]["properties"].items():
            # "base" implies int64, and some members exclude others.
            barred = name == "base" or "vocabulary_of" in declaration
            barred |= name == "seed" and "weights" in declaration
            if "default" in member and not barred:
                declaration.setdefault(name, member["default"])
    return spec


def rewritten():
    spec = mutated(
        [
            (("input",), "encoding", "UTF8"),
            (("fields", "flag"), "map", {"no": "0", "yes": True}),
            (("fields", "pair"), "default", [1, 1.0]),
            (("fields", "age"), "dtype", "float32"),
            (("fields", "city"), "na_values", ["?", ""]),
            (("columns", "month"), "expr", "( month(day) )+`flag`"),
            (("columns", "cross"), "keys", [{"column": "band"}, "city"]),
            (("columns", "cross"), "hash_key", 0xDECAFCAFFE),
            (("columns", "random"), "table", "random"),
            (("columns", "tags"), "vocabulary_file", None),
            (("columns", "tags"), "vocabulary_list", ["a", "b", "c"]),
            (("outputs", "sequence"), "pad_value", -1),
            (("outputs", "ids"), "shape", [-1]),
            (("outputs", "ids"), "columns", ["town", "code", "size", "colour"]),
            (("outputs", "sparse"), "columns", ["flag", "cross", "band_hot"]),
        ]
    )
    del spec["columns"]["{city,code}"]
    spec["columns"] |= {
        "town": HASHED | {"key": "city", "description": "renamed"},
        "code": HASHED,
        "shade": words(COLOURS),
        "band_hot": {"type": "indicator", "column": "band"},
        "unused": {"type": "numeric", "key": "score"},
    }
    return with_output(spec, "more", HASHED | {"key": "colour"}, "ragged")


@pytest.mark.parametrize("rewrite", [lambda: BASE, with_defaults_stated, rewritten])
def test_the_same_meaning_in_other_words_passes(featcol, rewrite):
    trial = Trial(featcol)
    featcol.write("old.json", BASE)
    featcol.write("new.json", json.dumps(shuffled(rewrite(), random.Random(0)), indent=3))
    assert trial.failed("new.json", "--against", "old.json") == set()
    assert trial.tensors("old.json").items() <= trial.tensors("new.json").items()


def test_an_unread_name_decides_which_rows_are_skipped(featcol):
    old, new = (
        make_spec({"a": HASHED}, "ids", input={"header": False, "names": ["a", unread]})
        for unread in ("b", "c")
    )
    assert [len(featcol.run(spec, "1,2\na,b\n")["x"]) for spec in (old, new)] == [1, 2]
    assert codes(against(featcol, old, new)) == ["input-changed"]


@pytest.mark.parametrize(
    "olds", [("same", "wider"), ("wider", "same"), ("wider", "same", "narrower")], ids="-".join
)
def test_every_older_spec_is_compared(featcol, olds):
    for name, size in {"same": 100, "wider": 200, "narrower": 50}.items():
        featcol.write(name, make_spec({"a": HASHED | {"hash_bucket_size": size}}, "ids"))
    report = check(featcol, "same", *(f"--against={name}" for name in olds))
    assert report["status"] == BAD_SPEC
    named = [each["suggestion"].rpartition(" (")[2] for each in report["diagnostics"]]
    assert named == [f"against {name})" for name in olds if name != "same"]


def test_a_faulty_older_spec_hides_no_other(featcol):
    featcol.write("old", make_spec({"a": HASHED | {"hash_bucket_size": 7}}, "ids"))
    featcol.write("new", make_spec({"a": HASHED}, "ids"))
    report = check(featcol, "new", "--against", "absent", "--against", "old")
    assert (report["status"], codes(report)) == (SYSTEM_FAILED, ["unreadable", "column-changed"])
