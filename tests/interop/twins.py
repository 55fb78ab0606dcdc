"""Made-up rows as an Arrow table and as its CSV twin, and a spec that reads every column."""

import csv
import datetime
import json
import random
from decimal import Decimal
from pathlib import Path

import numpy as np
import pyarrow as pa
from tensors import load_folder

SCHEMA = pa.schema(
    {
        "row": pa.int64(),
        "city": pa.string(),
        "token": pa.string(),
        "code": pa.int32(),
        "price": pa.float64(),
        "ratio": pa.float32(),
        "cost": pa.decimal128(9, 2),
        "paid": pa.bool_(),
        "born": pa.date32(),
        "seen": pa.timestamp("us", "UTC"),
        "tags": pa.list_(pa.string()),
        "vector": pa.list_(pa.float64()),
        "user": pa.struct({"name": pa.string(), "home": pa.struct({"zip": pa.int32()})}),
    }
)

NUMBERS = ["row", "code", "price", "ratio", "cost", "paid", "born", "seen", "vector"]
IDS = ["city", "shouted", "token", "quick", "user.name", "user.home.zip", "crossed"]
SPEC = {
    "version": 1,
    "fields": {
        "lowered": {"from": "city", "lower": True, "na_values": ["?"], "map": {"oslo": "paris"}},
        "code": {"dtype": "int64", "na_values": ["-999"]},
        "{born,seen}": {"dtype": "time"},
        "tags": {"list": True},
        "vector": {"list": True, "shape": [2]},
        "user.home.zip": {"dtype": "int64"},
    },
    "columns": {
        **{name: {"type": "numeric", "fill": -1} for name in NUMBERS},
        "{city,tags,user.name}": {"type": "vocabulary", "fit": {}, "num_oov_buckets": 2},
        "shouted": {"type": "vocabulary", "key": "lowered", "vocabulary_list": ["paris", "köln"]},
        "{token,user.home.zip}": {"type": "hash_bucket", "hash_bucket_size": 1000},
        "quick": {"type": "hash_bucket", "key": "token", "hash_bucket_size": 999, "hash": "xxh3"},
        "crossed": {"type": "crossed", "keys": ["city", "token"], "hash_bucket_size": 500},
    },
    "outputs": {
        "numbers": {"type": "dense", "columns": NUMBERS, "dtype": "float64"},
        "ids": {"type": "ids", "columns": IDS, "pad_value": -1},
        "tags": {"type": "ragged", "columns": ["tags"]},
    },
}


def make_rows(count, seed=0):
    rng = random.Random(seed)

    def gaps(value):
        return None if rng.random() < 0.1 else value

    def user():
        home = gaps({"zip": gaps(rng.randrange(100))})
        return {"name": gaps(rng.choice(["ann", "bo", "cy"])), "home": home}

    start = datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC)
    return [
        {
            "row": row,
            "city": gaps(rng.choice(["Paris", "paris", "Oslo", "köln", "a,b", "?"])),
            "token": gaps(f"t{rng.randrange(count)}"),
            "code": gaps(rng.choice([-999, 1, 2, 3])),
            "price": gaps(rng.gauss(50, 20)),
            "ratio": gaps(rng.randrange(64) / 64),
            "cost": gaps(Decimal(rng.randrange(-9999, 9999)) / 100),
            "paid": gaps(rng.random() < 0.5),
            "born": gaps(datetime.date(1950, 1, 1) + datetime.timedelta(rng.randrange(20000))),
            "seen": gaps(start + datetime.timedelta(seconds=rng.randrange(10**7))),
            "tags": gaps(rng.sample("abcdef", rng.randint(1, 3))),
            "vector": [rng.randrange(9) / 4, rng.randrange(9) / 4],
            "user": gaps(user()),
        }
        for row in range(count)
    ]


def cell(value):
    if isinstance(value, list):
        return "[" + ", ".join(map(cell, value)) + "]"
    if isinstance(value, datetime.datetime):
        return value.strftime("%Y-%m-%d %H:%M:%S")
    if isinstance(value, float | Decimal):
        return str(value).rstrip("0").rstrip(".") if "." in str(value) else str(value)
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def write_csv(table, path):
    """Each cell is spelt as featcol spells its value, so that whole rows hash alike too."""
    flat = table.flatten().flatten()
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(flat.column_names)
        writer.writerows(map(cell, row.values()) for row in flat.to_pylist())


def write_twin(count=9000):
    """Writes spec.json and rows.csv into the working folder, and gives the table."""
    table = pa.Table.from_pylist(make_rows(count), SCHEMA)
    Path("spec.json").write_text(json.dumps(SPEC))
    write_csv(table, "rows.csv")
    return table


def files_of(folder):
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    assert files
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def assert_reads_as_twin(featcol, *inputs, **options):
    """The fitted folder and the tensors must be those of rows.csv, byte for byte."""
    for name, given, how in [("twin", ["rows.csv"], {}), ("own", inputs, options)]:
        featcol("fit", "spec.json", *given, "-o", f"{name}-fit", **how)
        featcol("run", "twin-fit/spec.json", *given, "-o", f"{name}-out", **how)
    assert files_of("own-fit") == files_of("twin-fit")
    assert files_of("own-out") == files_of("twin-out")


EVERY_OUTPUT = {
    "version": 1,
    "fields": {
        "tags": {"list": True},
        "vector": {"list": True, "shape": [2]},
        "pair_ids": {"from": ["code", "code"], "shape": [2], "map": {"-999": 0}},
    },
    "columns": {
        "{row,price,paid,vector}": {"type": "numeric", "fill": 0},
        "{city,tags}": {"type": "hash_bucket", "hash_bucket_size": 50},
        "pair": {"type": "identity", "key": "pair_ids", "num_buckets": 9},
        "weighted": {"type": "weighted", "column": "pair", "weight_key": "vector"},
    },
    "outputs": {
        "label": {"type": "dense", "columns": ["paid"], "shape": [], "dtype": "bool"},
        "dense": {"type": "dense", "columns": ["row", "price", "vector"], "shape": [2, 2]},
        "ids": {"type": "ids", "columns": ["city"], "dtype": "int16", "pad_value": -1},
        "tags": {"type": "ragged", "columns": ["tags"]},
        "weighted": {"type": "ragged", "columns": ["weighted"]},
        "wide": {"type": "sparse", "columns": ["city", "tags"]},
        "steps": {"type": "sequence", "columns": ["tags"], "length": 4},
    },
}


def write_every_output(featcol, path):
    """Writes a result with each kind of output. Gives its columns, from the npy of the same run."""
    table = write_twin(3000)
    Path("every.json").write_text(json.dumps(EVERY_OUTPUT))
    for out in (path, "npy"):
        featcol("run", "every.json", "rows.csv", "--passthrough", "token", "-o", out)
    tensors = load_folder(Path("npy"))

    def rows(values, offsets):
        return [row.tolist() for row in np.split(tensors[values], tensors[offsets][1:-1])]

    return {
        "token": [token or "" for token in table["token"].to_pylist()],
        **{n: tensors[n].tolist() for n in ("label", "dense", "ids", "steps", "steps.length")},
        "tags": rows("tags.values", "tags.offsets"),
        "weighted": rows("weighted.values", "weighted.offsets"),
        "weighted.weights": rows("weighted.weights", "weighted.offsets"),
        "wide.indices": rows("wide.indices", "wide.indptr"),
        "wide.values": rows("wide.data", "wide.indptr"),
    }
