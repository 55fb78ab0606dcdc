"""Random specs with rows in two forms: typed values, and the CSV file that holds their texts.

tests/interop/python runs the same cases through the real Arrow libraries.
"""

import datetime
import json
import random
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
WORDS = ["a", "B", "b", "7", "-999", "true", "?", "NA", "", "Köln", "Köln", 'say "hi"', "x" * 40]
# Among them: halfway between two float32s, too large for one, and too small.
FLOATS = [0.1, -0.0, 1.5, 7.0, -999.0, 1 + 2**-24, 1 + 3 * 2**-24, 2.0**24 + 1, 1e39, 1e-46, 3e-39]
FLOATS += [float("nan"), float("inf"), 123456.789]
MAKERS = {
    "str": lambda rng: rng.choice(WORDS),
    "numeral": lambda rng: rng.choice(["1", " 2 ", "-999", "NA", "true", "x", "", "15"]),
    "int": lambda rng: rng.choice([0, 1, 7, -1, -999, 10, 2**24 + 1, 2**53 + 1, -(2**63)]),
    "whole": lambda rng: rng.choice([0.0, 1.0, 7.0, -1.0, -999.0, 2.0**40, float("nan")]),
    "float": lambda rng: rng.choice([*FLOATS, rng.gauss(0, 1000)]),
    "float32": lambda rng: np.float32(rng.choice([0.1, 1.5, 7, -999, 1e-40, rng.gauss(0, 1000)])),
    "bool": lambda rng: rng.random() < 0.5,
    "decimal": lambda rng: Decimal(rng.choice([150, 700, -99900, 0, -5, 10**22 + 1])).scaleb(-2),
    "day": lambda rng: rng.choice([20240309, 19991231, 20240230, 7]),
    "date": lambda rng: datetime.date(rng.randint(1900, 2100), rng.randint(1, 12), 28),
    "time": lambda rng: EPOCH + datetime.timedelta(microseconds=rng.randint(-(10**15), 10**15)),
}


@dataclass
class Case:
    spec: dict
    kinds: dict = field(default_factory=dict)  # a key of MAKERS, or for a list one in brackets
    columns: dict = field(default_factory=dict)
    texts: dict = field(default_factory=dict)

    def csv(self):
        rows = [list(self.texts), *zip(*self.texts.values())]
        quoted = ([cell.replace('"', '""') for cell in row] for row in rows)
        return "".join('"' + '","'.join(row) + '"\n' for row in quoted)

    def records(self):
        return [dict(zip(self.columns, row)) for row in zip(*self.columns.values())]


def text_of(value, is_word, decimal):
    if isinstance(value, float) and value != value:
        return "" if is_word else "nan"
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, Decimal):
        return format(value.normalize(), "f").replace(".", decimal)
    is_whole = abs(value) < 2**53 and value == int(value) and str(value) != "-0.0"
    return str(int(value) if is_whole else value).replace(".", decimal)


def some_of(rng, **members):
    return {name: value for name, value in members.items() if rng.random() < 0.3}


def word_field(rng):
    members = some_of(rng, lower=True, normalize="nfc", default="b", map={"7": "a", "true": None})
    column = rng.choice(
        [
            {"type": "hash_bucket", "hash_bucket_size": 1000, "missing": "reserve"},
            {
                "type": "vocabulary",
                "vocabulary_list": ["a", "b", "7", "true"],
                "num_oov_buckets": 5,
            },
        ]
    )
    return (
        rng.choice(["str", "int", "whole", "bool", "date"]),
        members | {"dtype": "string"},
        column,
    )


def number_field(rng):
    dtype = rng.choice(["float32", "float64", "int64"])
    members = some_of(rng, default=3, map={"7": 70, "true": None}) | {"dtype": dtype}
    kind = rng.choice(["numeral", "int", "whole", "float", "float32", "bool", "decimal"])
    if dtype == "int64" and rng.random() < 0.3:
        kind, members = rng.choice(["int", "whole"]), members | {"base": 16}
    return "whole" if (dtype, kind) == ("int64", "float") else kind, members, {"type": "numeric"}


def time_field(rng):
    kind, members = rng.choice(
        [("time", {}), ("date", {}), ("day", {"format": "%Y%m%d"}), ("whole", {"format": "unix"})]
    )
    return kind, members | {"dtype": "time"} | some_of(rng, default=0), {"type": "numeric"}


def printed(cell, is_word):
    """As json.dumps would print it, but with each number as its text."""

    def item(value):
        if isinstance(value, str):
            return json.dumps(value)
        return "null" if value is None or value != value else text_of(value, is_word, ".")

    return "" if cell is None else f"[{', '.join(map(item, cell))}]"


def add_field(case, rng, name, rows, decimal):
    kind, members, column = rng.choice([word_field, number_field, number_field, time_field])(rng)
    members |= some_of(rng, na_values=["-999", "?"])
    is_word = members["dtype"] == "string"
    form = rng.choice(["scalar", "scalar", "list", "fixed"])

    def value():
        return None if rng.random() < 0.15 and form != "fixed" else MAKERS[kind](rng)

    def cell():
        if form == "scalar" or rng.random() < 0.1:
            return value() if form == "scalar" else None
        items = [value() for _ in range(rng.choice([0, 1, 2, 2, 2, 2, 3]))]
        # In text, nothing can hold the place of a missing word.
        return [item for item in items if item == item or form == "list" or not is_word]

    def text(cell):
        items = cell if isinstance(cell, list) else [cell]
        return "|".join(text_of(item, is_word or len(items) == 1, decimal) for item in items)

    case.kinds[name] = kind if form == "scalar" else [kind]
    case.columns[name] = [cell() for _ in range(rows)]
    case.texts[name] = list(map(text, case.columns[name]))
    members |= {"scalar": {}, "list": {"separator": "|"}}.get(
        form, {"separator": "|", "shape": [2]}
    )
    if form != "scalar" and rng.random() < 0.4:
        del members["separator"]
        members["list"] = True
        case.texts[name] = [printed(cell, is_word) for cell in case.columns[name]]
    if is_word:
        output = {"type": rng.choice(["ragged", "sparse"])} | some_of(rng, layout="coo")
    else:
        column |= {"fill": -5}
        output = {"type": "sequence", "length": 3} if form == "list" else {"type": "dense"}
        output["dtype"] = "float64"
    case.spec["fields"][name], case.spec["columns"][name] = members, column
    case.spec["outputs"][name] = output | {"columns": [name]}


def make_case(seed):
    rng = random.Random(seed)
    decimal = rng.choice("..,")
    dialect = {"decimal": decimal, "skip_empty_rows": False} | some_of(rng, trim=False)
    case = Case({"version": 1, "input": dialect, "fields": {}, "columns": {}, "outputs": {}})
    rows = rng.choice([1, 2, 30, 300])
    for number in range(rng.randint(1, 3)):
        add_field(case, rng, f"f{number}", rows, decimal)
    case.kinds["row"], case.columns["row"] = "int", list(range(rows))
    case.texts["row"] = list(map(str, range(rows)))
    return case
