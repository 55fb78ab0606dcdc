"""Options mixed at random, against plain_featcol.py. FEATCOL_MIXES=5000 tries that many seeds."""

import gzip
import json
import os
import random

import numpy as np
import plain_featcol as plain
import pytest
from readers import load_npy, read_csv, read_safetensors, read_tfrecord
from support import BAD_DATA, quoted

FORMATS = ["npy", "npz", "safetensors", "jsonl", "tfrecord"]


def write_shops(featcol, rng, name):
    """Some ids have no row, and one size may be no number."""
    shops = [
        {"id": str(n), "land": rng.choice(["fr", "de", "", f"l{n}"]), "size": str(n % 7 or "")}
        for n in rng.sample(range(30), 25)
    ]
    shops[0]["size"] = rng.choice(["3", "big"])
    featcol.write(name, "id,land,size\n" + "".join(",".join(s.values()) + "\n" for s in shops))
    return {shop["id"]: shop for shop in shops}


def make_cells(rng, number, faults):
    return {
        "n": str(number),
        "user": f"u{rng.randrange(40)}",
        "item": rng.choice(["", "a,b", 'say "hi"', "größe", *[f"i{rng.randrange(60)}"] * 4]),
        "price": rng.choice(["", "4x"]) if rng.random() < faults else str(rng.randrange(40) / 4),
        "shop_id": rng.choice(["", *[str(rng.randrange(30))] * 9]),
        "visits": str(rng.choices(range(30), k=rng.randrange(6))),
        "tags": "|".join(rng.choices("abcde", k=rng.randrange(4))),
    }


def write_inputs(featcol, rng):
    """Files that differ in line ends, compression and, after the first, the order of cells."""
    names, records, size, faults = [], [], 0, rng.choice([0, 0.01, 0.1])
    for count in [rng.randrange(150, 400), *rng.choices([0, 1, 90], k=rng.randrange(3))]:
        header, end = list(make_cells(rng, 0, 0)), rng.choice(["\n", "\r\n"])
        header = rng.sample(header, len(header)) if names else header
        name = f"{len(names)}.csv" + rng.choice(["", "", ".gz"])
        data, own = (",".join(header) + end).encode(), []
        for line in range(2, count + 2):
            cells, excess = make_cells(rng, line, faults), rng.random() < faults / 3
            text = ",".join(quoted(cells[cell]) for cell in header) + ",x" * excess
            places = f"{name}:{line}: ", f"{name}: byte {len(data)}: "
            own.append(plain.Record(text, None if excess else cells, *places, size + len(data)))
            data += (text + end).encode()
        if name.endswith(".gz"):
            data = gzip.compress(data)
            for record in own:
                record.place_in_shard, record.byte = record.place, size + len(data) // 2
        featcol.write(name, data)
        names, records, size = [*names, name], records + own, size + len(data)
    return names, records, size


def some(rng, choices):
    """About half of the options, each with one of its values."""
    return {name: rng.choice(list(each)) for name, each in choices.items() if rng.random() < 0.45}


def row_options(rng):
    choices = {"where": plain.WHERE, "sample": plain.SAMPLE, "split": plain.SPLIT}
    options = some(rng, choices | {"threads": [1, 2, 5], "join": ["shop=newer.csv"]})
    if "split" in options:
        options |= some(rng, {"split-by": ["n", "item", "shop.id"], "seed": range(99)})
    return options


def run_options(rng):
    outputs = ",".join(rng.sample(list(plain.SPEC["outputs"]), rng.randint(1, 3)))
    copied = ["n,item", "shop.land,visits"]
    options = row_options(rng) | some(rng, {"only": [outputs], "passthrough": copied})
    options |= some(rng, {"limit": range(600), "epochs": [2, 3], "shuffle": [None]})
    options |= some(rng, {"shard": ["0/2", "1/2", "1/3", "4/5", "20/99"]})
    options |= some(rng, {"shuffle-seed": range(99)}) if "shuffle" in options else {}
    errors = [{}, {"max-errors": rng.randrange(30)}, *[{"on-error": "skip"}] * 6]
    return options | rng.choice(errors) | {"format": rng.choice(FORMATS)}


def call(featcol, rng, command, spec, names, options):
    """With any size of chunk and of shuffle, and a pipe for the first file if one may be."""
    flags = [f"--{name}" + f"={value}" * (value is not None) for name, value in options.items()]
    env = some(rng, {"FEATCOL_CHUNK_BYTES": [64, 700, 5000], "FEATCOL_SHUFFLE_BYTES": [1, 20_000]})
    stdin = b""
    if not options.keys() & {"shard", "epochs"} and rng.random() < 0.3:
        stdin, names = (featcol.folder / names[0]).read_bytes(), ["-", *names[1:]]
    print(env, command, spec, *names, *flags)
    result = featcol(command, spec, *names, *flags, stdin=stdin, env=env)
    result.stderr = result.stderr.replace(
        "<stdin>", "0.csv.gz" if stdin[:1] == b"\x1f" else "0.csv"
    )
    return result


def fit_in_shards(featcol, rng, names, options):
    """The vocabularies take one round, and their encodings another."""
    count = rng.randint(2, 3)
    for spec, folder in [("spec.json", "half"), ("half/unfinished.json", "fitted")]:
        for i in range(count):
            part = {"shard": f"{i}/{count}", "partial": None, "output": f"{i}.state"}
            call(featcol, rng, "fit", spec, names, options | part).ok()
        states = [f"{i}.state" for i in rng.sample(range(count), count)]
        table = ["--join", options["join"]] if "join" in options else []
        featcol("fit", spec, "--merge", *states, *table, "-o", folder).ok()


def rows_of_tensors(tensors):
    columns = {name: tensor.tolist() for name, tensor in tensors.items()}
    if offsets := columns.pop("pairs.offsets", None):
        values = columns.pop("pairs.values")
        columns["pairs"] = [values[start:end] for start, end in zip(offsets, offsets[1:])]
    return [dict(zip(columns, row)) for row in zip(*columns.values(), strict=True)]


def read_rows(path, format):
    """For each row, a list for each output and a text for each copied cell."""
    if format == "jsonl":
        rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    elif format == "tfrecord":
        rows = read_tfrecord(path.read_bytes())
    elif format == "safetensors":
        rows = rows_of_tensors(read_safetensors(path.read_bytes())[0])
    elif format == "npz":
        rows = rows_of_tensors({k: v for k, v in np.load(path).items() if k != "manifest.json"})
    else:
        rows = rows_of_tensors(load_npy(path))
    for row in rows:
        row |= {k: v if type(v) is str else np.float32(v).ravel().tolist() for k, v in row.items()}
    copies = (
        path / "passthrough.csv"
        if format == "npy"
        else path.parent / f"{path.name}.passthrough.csv"
    )
    if copies.exists():
        header, *lines = read_csv(copies.read_bytes())
        rows = [row | dict(zip(header, cells)) for row, cells in zip(rows, lines, strict=True)]
    return rows


@pytest.mark.parametrize("seed", range(int(os.environ.get("FEATCOL_MIXES", 50))))
def test_a_fit_and_its_runs_give_what_plain_python_does(featcol, seed):
    rng = random.Random(seed)
    featcol.write("spec.json", plain.SPEC)
    shops, newer = (write_shops(featcol, rng, name) for name in ("shops.csv", "newer.csv"))
    names, records, size = write_inputs(featcol, rng)

    options = row_options(rng) | {"on-error": "skip"}
    if rng.random() < 0.3:
        fit_in_shards(featcol, rng, names, options)
    else:
        call(featcol, rng, "fit", "spec.json", names, options | {"output": "fitted"}).ok()
    tables = {"shop": newer if "join" in options else shops, "past": shops}
    fitted = plain.fit(records, tables, options)

    for out in ("first", "second"):
        options = run_options(rng) | {"output": out, "summary": f"{out}.json"}
        allowed = options.get("max-errors", float("inf") if "on-error" in options else 0)
        options |= {"rejects": f"{out}.bad"} if allowed else {}
        result = call(featcol, rng, "run", "fitted/spec.json", names, options)

        shard = map(int, options.get("shard", "0/1").split("/"))
        swapped = tables | {"shop": newer} if "join" in options else tables
        shares, bad = plain.run(plain.in_shard(records, size, *shard), swapped, fitted, options)
        if len(bad) > allowed:
            last = bad[allowed]
            result.fails(BAD_DATA, last.place_in_shard if "shard" in options else last.place)
            assert not any(name.startswith((out, ".")) for name in featcol.names())
            continue
        result.ok()
        ending = "" if options["format"] == "npy" else "." + options["format"]
        paths = [f"{out}/{name}{ending}" for name in "abc"] if "split" in options else [out]
        for path, rows in zip(paths, shares):
            assert read_rows(featcol.folder / path, options["format"]) == rows
        summary = json.loads((featcol.folder / f"{out}.json").read_bytes())
        assert (summary["rows"], summary["skipped"]) == (sum(map(len, shares)), len(bad))
        if allowed:
            rejects = (featcol.folder / f"{out}.bad").read_bytes().splitlines()
            assert [json.loads(line)["record"] for line in rejects] == [each.text for each in bad]
