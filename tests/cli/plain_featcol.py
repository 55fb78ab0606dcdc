"""What `fit` and `run` should give for one spec under any options, in plain Python.

It follows the manual. Options are a dict, by the names of their flags.
"""

import itertools
import json
from collections import Counter
from dataclasses import dataclass

import numpy as np
from hashes import MASK, cross, fingerprint, seeded_xxh3, xxh3

FOLDS, SMOOTHING, BUCKETS, STEPS = 3, 2, 50, 3
VOCABULARY = {"type": "vocabulary", "num_oov_buckets": 2, "fit": {"min_count": 3}}
SPEC = {
    "version": 1,
    "joins": {
        "shop": {"file": "shops.csv", "key": "id", "on": "shop_id"},
        "past": {"file": "shops.csv", "key": "id", "on": "visits"},
    },
    "fields": {
        "shop_id": {"dtype": "int64"},
        "visits": {"dtype": "int64", "list": True},
        "tags": {"separator": "|"},
    },
    "columns": {
        "price": {"type": "numeric"},
        "size": {"type": "numeric", "key": "shop.size", "fill": -1},
        "item": VOCABULARY,
        "land": VOCABULARY | {"key": "shop.land"},
        "lands": {"type": "hash_bucket", "key": "past.land", "hash_bucket_size": BUCKETS},
        "pairs": {"type": "crossed", "keys": ["tags", "user"], "hash_bucket_size": BUCKETS},
        "seen": {"type": "count", "column": "item", "fit": {}},
        "rate": {
            "type": "target_mean",
            "column": "land",
            "target": "price",
            "folds": FOLDS,
            "fold_by": "user",
            "fit": {"smoothing": SMOOTHING},
        },
    },
    "outputs": {
        "price": {"type": "dense", "columns": ["price"]},
        "size": {"type": "dense", "columns": ["size"]},
        "encoded": {"type": "dense", "columns": ["seen", "rate"]},
        "ids": {"type": "ids", "columns": ["item", "land"], "pad_value": -1},
        "pairs": {"type": "ragged", "columns": ["pairs"]},
        "lands": {"type": "sequence", "columns": ["lands"], "length": STEPS, "keep": "last"},
    },
}
# A cell that is no number raises ValueError, which here means a bad row.
WHERE = {
    "n % 3 != 0": lambda row: int(row["n"]) % 3 != 0,
    "price > 2": lambda row: float(row["price"]) > 2,
    "len(tags) > 0 or n < 50": lambda row: row["tags"] or int(row["n"]) < 50,
    'missing(shop.land) or shop.land != "fr"': lambda row: row["shop.land"] != "fr",
}
SAMPLE = {
    "0.7": lambda row: 0.7,
    "where(price > 4, 1, 0.5)": lambda row: 1 if float(row["price"]) > 4 else 0.5,
}
SPLIT = {"a=0.75,b=0.25": [0.75, 1], "a=0.5,b=0.25,c=0.25": [0.5, 0.75, 1]}


@dataclass
class Record:
    text: str
    cells: dict | None  # None if it is malformed.
    place: str  # How a message names it,
    place_in_shard: str  # and how under --shard.
    byte: int  # Of all the files, the one that decides its shard.


def splitmix(state, number):
    bits = state + (number + 1) * 0x9E3779B97F4A7C15 & MASK
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & MASK
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & MASK
    return bits ^ bits >> 31


def fraction(cells, seed):
    for cell in cells:
        seed = seeded_xxh3(cell, seed)
    return seed / 2**64


def in_shard(records, size, index, count):
    return [r for r in records if size * index // count <= r.byte < size * (index + 1) // count]


def joined(cells, tables):
    absent = {"id": "", "land": "", "size": ""}
    shop = tables["shop"].get(cells["shop_id"], absent)
    past = [tables["past"].get(str(key), absent)["land"] for key in json.loads(cells["visits"])]
    return cells | {f"shop.{name}": cell for name, cell in shop.items()} | {"past.land": past}


def choose(record, tables, options):
    """The joined row and its share, which is None for a row that is left out."""
    if record.cells is None:
        raise ValueError("too many cells")
    row, seed, whole = joined(record.cells, tables), options.get("seed", 0), record.cells.values()
    if "where" in options and not WHERE[options["where"]](row):
        return row, None
    if "sample" in options and fraction(whole, splitmix(seed, 0)) >= SAMPLE[options["sample"]](row):
        return row, None
    point = fraction([row[options["split-by"]]] if "split-by" in options else whole, seed)
    return row, sum(point >= end for end in SPLIT.get(options.get("split"), []))


def numbers(row, outputs):
    """The only outputs that can make a row bad."""
    cells = {"price": row["price"], "size": row["shop.size"] or -1}
    return {name: [float(cell)] for name, cell in cells.items() if name in outputs}


def vocabulary(cells):
    """A function from a cell to its id."""
    counts = Counter(filter(None, cells))
    words = sorted((word for word in counts if counts[word] >= 3), key=lambda w: (-counts[w], w))
    ids = {"": -1} | {word: position for position, word in enumerate(words)}
    return lambda word: ids.get(word, len(words) + fingerprint(word) % 2)


def fit(records, tables, options):
    """A function from a joined row to the outputs that cannot make it bad."""
    rows = []
    for record in records:
        try:
            row, share = choose(record, tables, options)
            rows += [row] if share == 0 and numbers(row, SPEC["outputs"]) else []
        except ValueError:
            pass
    item_id = vocabulary(row["item"] for row in rows)
    land_id = vocabulary(row["shop.land"] for row in rows)
    seen = Counter(item_id(row["item"]) for row in rows if row["item"])
    counts, sums = Counter(), Counter()  # For each fold, those of the other folds.
    for row, fold in itertools.product(rows, range(FOLDS)):
        if xxh3(row["user"]) % FOLDS != fold:
            for key in [fold, (fold, land_id(row["shop.land"]))] if row["shop.land"] else [fold]:
                counts[key] += 1
                sums[key] += float(row["price"])

    def outputs(row):
        item, land, fold = (
            item_id(row["item"]),
            land_id(row["shop.land"]),
            xxh3(row["user"]) % FOLDS,
        )
        mean = sums[fold] / counts[fold]
        rate = (sums[fold, land] + SMOOTHING * mean) / (counts[fold, land] + SMOOTHING)
        lands = [fingerprint(word) % BUCKETS if word else -1 for word in row["past.land"][-STEPS:]]
        return {
            "encoded": [seen[item], float(np.float32(rate))],
            "ids": [item, land],
            "pairs": cross([row["tags"].split("|") if row["tags"] else [], [row["user"]]], BUCKETS),
            "lands": lands + [-1] * (STEPS - len(lands)),
            "lands.length": [len(lands)],
        }

    return outputs


def run(records, tables, fitted, options):
    """The rows of each share, and the bad records. A row has its outputs and its copied cells."""
    only = options["only"].split(",") if "only" in options else SPEC["outputs"]
    copied = options["passthrough"].split(",") if "passthrough" in options else []
    count = len(SPLIT.get(options.get("split"), [1]))
    shares, bad, room = [[] for _ in range(count)], [], options.get("limit", float("inf"))
    for epoch in range(options.get("epochs", 1)):
        fresh = [[] for _ in shares]
        for record in records:
            if room == 0:
                break
            try:
                row, share = choose(record, tables, options)
                if share is not None:
                    values = {k: v for k, v in fitted(row).items() if k.split(".")[0] in only}
                    fresh[share].append(values | numbers(row, only) | {k: row[k] for k in copied})
                    room -= 1
            except ValueError:
                bad.append(record)
        for share, rows in enumerate(fresh):
            state = splitmix(options.get("shuffle-seed", 0), epoch * count + share)
            keys = [splitmix(state, i) if "shuffle" in options else i for i in range(len(rows))]
            shares[share] += [row for _, row in sorted(zip(keys, rows))]
        if not any(shares) and not (bad and "max-errors" in options):
            break  # More epochs could neither give a row nor use up the errors allowed.
    return shares, bad
