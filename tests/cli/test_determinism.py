"""Threads, chunk size, scanner and pipe versus file change neither bytes nor the first error."""

import random
import re

import pytest
from hashes import fingerprint
from support import BAD_DATA, NUMERIC, make_spec

SIZE = 2**40
WAYS = [
    (1, 1, "scalar"),
    (4, 1, ""),
    (2, 7, ""),
    (3, 63, "scalar"),
    (3, 64, ""),
    (2, 65, ""),
    (8, 1000, ""),
    (2, 4096, ""),
]
COLUMNS = {
    "n": NUMERIC,
    "text": {"type": "hash_bucket", "hash_bucket_size": SIZE},
    "tags": {"type": "vocabulary", "vocabulary_list": ["a", "b", "c"]},
    "both": {"type": "crossed", "keys": ["text", "tags"], "hash_bucket_size": 50},
    "vector": {
        "type": "embedding",
        "column": "both",
        "dimension": 3,
        "initializer": "truncated_normal",
    },
}
SPEC = make_spec(
    COLUMNS, fields={"tags": {"separator": "|"}}, input={"comment": "#"}, of=["n", "vector"]
)
SPEC["outputs"] |= {
    "id": {"type": "ids", "columns": ["text"]},
    "csr": {"type": "sparse", "columns": ["n", "both"]},
    "coo": {"type": "sparse", "columns": ["tags"], "layout": "coo"},
    "bag": {"type": "ragged", "columns": ["both"]},
    "bag_coo": {"type": "ragged", "columns": ["tags"], "layout": "coo"},
    "steps": {"type": "sequence", "columns": ["tags"], "length": 2, "keep": "last"},
}
NOISE = ["", ",,", '# a "comment', "n,text,tags"]
FAULTS = ["z,a,a", "1,a", "1,a,a,a", '1,"a"b,a', "1,,a", ',"a\nb",a']


def random_record(rng, number):
    """A record as awkward as the grammar allows, and the text of its middle cell."""
    if rng.random() < 0.1:
        cell = text = "w" + "".join(rng.choices('ab"é', k=rng.randrange(90)))
    else:
        text = "".join(
            rng.choices(["a", "é", ",", '"', "\n", "\r", "\r\n", "#", " "], k=rng.randrange(1, 70))
        )
        cell = rng.choice(["", " "]) + '"' + text.replace('"', '""') + '"' + rng.choice(["", "\t"])
    return f"{number},{cell},{'|'.join(rng.choices('abcz', k=rng.randrange(6)))}", text


def random_file(seed, fault_rate):
    """The file, the text in each good row, and the line of each bad one."""
    rng = random.Random(seed)
    data, texts, bad_lines = "n,text,tags\n", [], []
    for _ in range(400):
        draw = rng.random()
        if draw < fault_rate:
            bad_lines.append(1 + len(re.findall(r"\r\n|\r|\n", data)))
            data += rng.choice(FAULTS)
        elif draw > 0.9:
            data += rng.choice(NOISE)
        else:
            record, text = random_record(rng, len(texts))
            data += record
            texts.append(text)
        data += rng.choice(["\n", "\r\n", "\r"])
    return data, texts, bad_lines


def every_way(featcol, data, *args):
    """Each result in turn, and then one from a pipe."""
    yield featcol.run(SPEC, data, *args)
    for threads, chunk_bytes, simd in WAYS:
        env = {"FEATCOL_CHUNK_BYTES": chunk_bytes} | ({"FEATCOL_SIMD": simd} if simd else {})
        yield featcol.run(SPEC, data, "-j", threads, *args, env=env)
    yield featcol(
        "run", "spec.json", "-o", "out", *args, stdin=data, env={"FEATCOL_CHUNK_BYTES": 100}
    )


@pytest.mark.parametrize(("seed", "fault_rate"), [(1, 0), (2, 0), (3, 0.05), (4, 0.6)])
def test_same_bytes(featcol, seed, fault_rate):
    data, texts, bad_lines = random_file(seed, fault_rate)
    results = every_way(featcol, data, "--on-error", "skip")
    first = next(results)
    assert first["x"][:, 0].tolist() == list(range(len(texts)))
    assert first.lists("id") == [[fingerprint(text) % SIZE] for text in texts]
    assert first.manifest["skipped"] == len(bad_lines)
    want = first.files
    for result in results:
        assert result.files == want


@pytest.mark.parametrize("allowed", [0, 7])
@pytest.mark.parametrize("seed", [5, 6])
def test_same_first_error(featcol, seed, allowed):
    data, _, bad_lines = random_file(seed, 0.05)
    args = ["--on-error", "skip", "--max-errors", allowed] if allowed else []
    line = f":{bad_lines[allowed]}: "
    messages = {
        result.fails(BAD_DATA, line).stderr.split(line)[1]
        for result in every_way(featcol, data, *args)
    }
    assert len(messages) == 1


def test_an_earlier_record_beats_an_earlier_stage(featcol):
    # Faults of an output, a field, a record and the file.
    data = 'n,text,tags\n1,a,a\n2,,a\nz,a,a\n4,a\n5,"a'
    for result in every_way(featcol, data):
        result.fails(BAD_DATA, ":3: ", "pad_value")
