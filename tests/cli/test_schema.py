"""The JSON Schema, held against the compiler."""

import copy
import json
import re
import subprocess

import jsonschema
import pytest
import schema
from checking import check, check_spec
from support import BINARY, NUMERIC, ROOT, make_spec

SPECS = sorted([*ROOT.glob("specs/*.json"), *ROOT.glob("tests/conformance/*/*/spec.json")])
# Faults that show in one object alone. The schema cannot know of names, files and sizes.
FAULTS_OF_FORM = {"unknown-member", "missing-member", "wrong-type", "bad-version", "bad-name"}


def errors_by_file(featcol, paths):
    found = {str(path): [] for path in paths}
    for diagnostic in check(featcol, *paths)["diagnostics"]:
        if diagnostic["severity"] == "error":
            found.setdefault(diagnostic["file"], []).append(diagnostic)
    return found


def assert_agreement(spec, errors):
    faults = schema.faults(spec)
    if not errors:
        assert not faults, spec
    # Whether a default is of the wrong type depends on the field's dtype.
    elif any(e["code"] in FAULTS_OF_FORM and ".default" not in e["path"] for e in errors):
        assert faults, errors


def walk(node, path=()):
    yield path, node
    if isinstance(node, (dict, list)):
        for step, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from walk(child, (*path, step))


def test_it_is_a_schema_and_describes_every_member():
    jsonschema.Draft7Validator.check_schema(schema.SCHEMA)
    for path, node in walk(schema.SCHEMA):
        if isinstance(node, dict) and node.get("additionalProperties") is False:
            for name, member in node["properties"].items():
                assert member["description"], (path, name)


def test_it_is_what_the_tables_of_members_give():
    generated = subprocess.check_output([BINARY.parent / "share" / "generate-help", "schema"])
    assert generated == (ROOT / "share" / "featcol.schema.json").read_bytes(), "run make schema"


@pytest.mark.parametrize("noun", ["column", "output"])
def test_the_manual_has_every_type_and_member(noun):
    manual = (ROOT / "docs" / "spec.md").read_text()
    for kind in schema.types(noun):
        assert f"| `{kind}` |" in manual
        for member in schema.members(f"{kind}_{noun}"):
            assert re.search(f'[`"]{member}[`"]', manual), member


def test_every_stored_spec(featcol):
    assert len(SPECS) > 60
    errors = errors_by_file(featcol, SPECS)
    for path in SPECS:
        if not any(error["code"] == "json-syntax" for error in errors[str(path)]):
            assert_agreement(json.loads(path.read_bytes()), errors[str(path)])


def damaged(spec):
    """The spec with each member of a declaration in turn removed, misspelt or made an object."""
    for path, _ in walk(spec):
        if not path or isinstance(path[-1], int) or len(path) not in (1, 3):
            continue
        for damage in ("remove", "misspell", "retype"):
            copied = parent = copy.deepcopy(spec)
            for step in path[:-1]:
                parent = parent[step]
            value = parent.pop(path[-1])
            if damage != "remove":
                parent |= {path[-1] + "x": value} if damage == "misspell" else {path[-1]: [{}]}
            yield copied


@pytest.mark.parametrize("name", ["criteo_vocab", "movielens"])
def test_damaged_specs(featcol, name):
    specs = list(damaged(json.loads((ROOT / "specs" / f"{name}.json").read_bytes())))
    paths = [featcol.write(f"{i}.json", spec).name for i, spec in enumerate(specs)]
    errors = errors_by_file(featcol, paths)
    assert sum(map(bool, errors.values())) > len(specs) / 2
    for spec, path in zip(specs, paths):
        assert_agreement(spec, errors[path])


@pytest.mark.parametrize("noun", ["column", "output"])
def test_it_has_the_compilers_types(featcol, noun):
    spec = make_spec({"a": NUMERIC})
    spec[noun + "s"] = {"a": {"type": "?"}}
    hints = [found["suggestion"] for found in check_spec(featcol, spec)["diagnostics"]]
    assert re.findall(r'"(\w+)"', hints[0]) == schema.types(noun)


def words_of_the_compiler():
    sources = (ROOT / "src" / "model").rglob("*.[ch]")
    return {word for path in sources for word in re.findall(r'"([a-z_]+)"', path.read_text())}


@pytest.mark.parametrize(
    "definition",
    ["input", "field"]
    + [f"{kind}_{noun}" for noun in ("column", "output") for kind in schema.types(noun)],
)
def test_it_has_the_compilers_members(featcol, definition):
    """Offers every word that the compiler's source holds, and sees which it knows."""
    kind, _, noun = definition.rpartition("_")
    offered = dict.fromkeys(words_of_the_compiler() | schema.members(definition), 0)
    offered |= {"type": kind}
    spec = make_spec({"a": NUMERIC})
    spec |= {"input": offered} if noun == "input" else {noun + "s": {"a": offered}}
    found = check_spec(featcol, spec)["diagnostics"]
    unknown = {each["path"].split(".")[-1] for each in found if each["code"] == "unknown-member"}
    assert set(offered) - unknown == schema.members(definition)


def test_it_allows_for_groups_and_large_integers(featcol):
    columns = {
        "{xxh3,legacy}": {"type": "hash_bucket", "hash": "{}", "hash_bucket_size": str(2**60)},
        "n{10,20}": {"type": "identity", "num_buckets": "{}"},
    }
    spec = make_spec(columns, "ids")
    assert check_spec(featcol, spec)["ok"]
    assert not schema.faults(spec)
