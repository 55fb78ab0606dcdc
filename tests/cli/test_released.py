"""Hold this build against the record of what the release did. See tests/released/README.md."""

import copy
import functools
import json
import operator
import re
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from released import CASES, RELEASED, observe
from support import BAD_USAGE, BINARY, TIMEOUT, Result

RECORD = json.loads((RELEASED / "record.json").read_bytes())
OPTIONS = RECORD["options"]
each_command = pytest.mark.parametrize("command", OPTIONS)

# Wording may change, but not what it tells: quoted text, flags, codes, JSON paths, places, numbers.
FACT = re.compile(r'"(?:[^"\\\n]|\\.)*"|--[\w-]+|\[[a-z-]+\]|\$\.[\w.]+|[\w./<>-]+(?::\d+)+|\d+')
WORDED_MEMBERS = {"message", "suggestion", "reason"}
GITHUB_COMMAND = re.compile(r"^::.*?::", re.MULTILINE)

# Where the JSON on standard output differs on purpose: for a case, each member's path and value.
CHANGED_ON_PURPOSE = {
    # The release counted the 48 cells of a list field that awaits a fit. Now it is counted as its
    # column will be after the fit: 65 items, and 14 empty lists.
    "featcol check fit.json --data - --max-oov 0.5 -f json < rows.csv": {
        ("data", 0, "fields", "tags", "values"): 65 + 14,
        ("data", 0, "fields", "tags", "missing_rate"): 14 / (65 + 14),
    },
}


# The release left out this sample's three short rows, so fit refused its draft. They are padded.
PADDED = "cut -d , -f 2,3,6,7 rows.csv | featcol init --label clicked"
CHANGED_ON_PURPOSE[PADDED] = {("description",): "Drafted by featcol init from 48 rows."}

# The release refused a second pass over a pipe. It now writes what it wrote for the file.
NOW_LIKE = {"featcol fit twice.json -o out < rows.csv": "featcol fit twice.json rows.csv -o out -q"}


def assert_same_facts(old, new, place):
    lost = Counter(FACT.findall(old)) - Counter(FACT.findall(new))
    assert not lost and bool(old) == bool(new), f"{place} was\n{old}\nand is\n{new}"


def assert_json_kept(old, new, place):
    """Objects may have gained members."""
    assert type(new) is type(old), f"{place} was {old!r}, and is {new!r}"
    if isinstance(old, dict):
        for name in old:
            assert name in new, f"{place}.{name} is gone"
            assert_json_kept(old[name], new[name], f"{place}.{name}")
    elif isinstance(old, list):
        assert len(new) == len(old), f"{place} was {old}, and is {new}"
        for index, items in enumerate(zip(old, new)):
            assert_json_kept(*items, f"{place}[{index}]")
    elif isinstance(old, str) and place.rpartition(".")[2] in WORDED_MEMBERS:
        assert_same_facts(old, new, place)
    else:
        assert repr(new) == repr(old), place


def assert_content_kept(old, new, place):
    """The bytes must be the same, unless an allowed change in their content explains why not."""
    assert new is not None, f"{place} is gone"
    if new["digest"] == old["digest"]:
        return
    assert new.keys() == old.keys(), f"{place} was {old}, and is {new}"
    assert new != old | {"digest": new["digest"]}, f"{place} has other bytes"
    if "json" in old:
        assert_json_kept(old["json"], new["json"], place)
    elif "parts" in old:
        for name, part in old["parts"].items():
            assert_content_kept(part, new["parts"].get(name), f"{place}/{name}")
    elif GITHUB_COMMAND.match(old["text"]):
        assert GITHUB_COMMAND.findall(new["text"]) == GITHUB_COMMAND.findall(old["text"]), place
        assert_same_facts(old["text"], new["text"], place)
    else:
        assert new["text"] == old["text"], place


def assert_stdout_kept(old, new, changes):
    if not changes:
        return assert_content_kept(old, new, "stdout")
    wanted = copy.deepcopy(old["json"])
    for (*parents, name), value in changes.items():
        functools.reduce(operator.getitem, parents, wanted)[name] = value
    assert_json_kept(wanted, new["json"], "stdout")


def assert_files_kept(old, new, may_add):
    for name, content in old.items():
        assert name in new, f"{name} is no longer {'written' if content else 'deleted'}"
        if content is not None:  # Else it is deleted, or an added file has taken its place.
            assert_content_kept(content, new[name], name)
    for name in new.keys() - old.keys():
        existed = (RELEASED / name).exists() or (RELEASED / "inputs" / name).exists()
        assert may_add and not existed, f"the release left {name} alone"


@pytest.mark.parametrize("case", CASES)
def test_a_case_does_what_it_did(case):
    old, new = RECORD["cases"][NOW_LIKE.get(case, case)], observe(BINARY, case)
    assert new["status"] == old["status"], new["stderr"]
    assert_stdout_kept(old["stdout"], new["stdout"], CHANGED_ON_PURPOSE.get(case))
    assert_files_kept(old["files"], new["files"], may_add=old["status"] == 0)
    if case not in NOW_LIKE:
        assert_same_facts(old["stderr"], new["stderr"], "stderr")


def test_no_recorded_case_is_dropped():
    assert list(RECORD["cases"]) == CASES


def words_given_to(command, case):
    steps = re.split(r" (?:\||&&) ", case)
    return [word for step in steps if f"featcol {command} " in step for word in step.split()]


@each_command
def test_the_cases_use_every_option(command):
    """Only cases that got past the options count. The test of prefixes covers --help."""
    accepted = [case for case in CASES if RECORD["cases"][case]["status"] != BAD_USAGE]
    used = {word for case in accepted for word in words_given_to(command, case)}
    assert [name for name in OPTIONS[command] if f"--{name}" not in used] == ["help"]


def spellings(name, options):
    """The letter, and each prefix that the release took for this option alone."""
    others = options.keys() - {name}
    prefixes = [name[:size] for size in range(1, len(name))]
    own = [start for start in prefixes if not any(other.startswith(start) for other in others)]
    letter = options[name]["letter"]
    return [f"--{start}" for start in (*own, name)] + ([f"-{letter}"] if letter else [])


def complaint(command, word):
    """What the parser says of a word that it refuses. An operand comes first, as it may in use."""
    done = subprocess.run([BINARY, command, "x", word], capture_output=True, timeout=TIMEOUT)
    return Result(done.returncode, done.stdout, done.stderr.decode()).fails(BAD_USAGE).stderr


def misuses(command):
    """Each spelling without the value that it needs, or with one too many, and its option."""
    for name, option in OPTIONS[command].items():
        for word in spellings(name, OPTIONS[command]):
            if option["takes_value"]:
                yield word, f"--{name} needs a value"
            elif word.startswith("--"):
                yield f"{word}=1", f"--{name} takes no value"


@each_command
def test_every_abbreviation_keeps_its_meaning(command):
    """The parser's complaint names the option that it took the word for."""
    wanted = dict(misuses(command))
    with ThreadPoolExecutor(4) as pool:
        said = dict(zip(wanted, pool.map(lambda word: complaint(command, word), wanted)))
    assert {word: text for word, text in said.items() if wanted[word] not in text} == {}
