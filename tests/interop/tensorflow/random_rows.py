"""Random fields and their cells, within what both featcol and TensorFlow accept."""

import csv
import string
from dataclasses import dataclass

# Names that sort differently bytewise, without case, and once TensorFlow adds its suffixes.
NAMES = [
    head + tail
    for head in ["a", "A", "ab", "item", "Z", "z9"]
    for tail in ["", "0", "_", "_X", "_X_b", "_b", "_c", "_f", "_id", "_j", "_t", "_x", "s"]
]
ODD_WORDS = ["é", "日本語", "🙂", "a,b", '"hi"!', "NA", "true", "007", "-1", "1.0", "x\\y"]
ODD_INTEGERS = [-2, -1000, 2**31, 2**32 + 1, 2**53 + 1, 2**63 - 1, -(2**63) + 1]
# FarmHash takes another path at each of these lengths.
WORD_LENGTHS = [1, 2, 3, 4, 7, 8, 9, 16, 17, 32, 33, 64, 65, 129, 300]


def random_word(rng):
    if rng.random() < 0.25:
        return rng.choice(ODD_WORDS)
    return "".join(rng.choices(string.ascii_letters + string.digits, k=rng.choice(WORD_LENGTHS)))


def random_integer(rng):
    """Any integer but -1, which TensorFlow takes for a missing value."""
    if rng.random() < 0.25:
        return rng.choice(ODD_INTEGERS)
    return rng.randrange(rng.choice([10, 1000, 10**12]))


def random_float(rng):
    """Often a multiple of a half, as boundaries are, and else any spelling of any number."""
    if rng.random() < 0.5:
        return str(rng.randint(-8, 8) / 2)
    return format(rng.uniform(-5, 5) * rng.choice([1e-3, 1, 20]), rng.choice([".2f", "e", ".17g"]))


def distinct(make, rng, count):
    return list(dict.fromkeys(make(rng) for _ in range(count)))


def json_value(value):
    """A spec writes the integers that a double would round as strings."""
    return str(value) if isinstance(value, int) and abs(value) >= 2**53 else value


@dataclass
class Field:
    name: str
    kind: str  # word, integer, index (small integers), float or weight
    form: str  # scalar, vector or list
    pool: list  # the values that its cells are drawn from
    options: dict  # its declaration in the spec
    rows: list  # each row's values; empty or None where missing
    weights: "Field | None" = None

    @property
    def width(self):
        """How many values a row of a scalar or a vector has."""
        return len(self.options.get("from", [])) or self.options.get("shape", [1])[0]

    @property
    def can_be_weighted(self):
        """TensorFlow pairs weights with values by position, so it must drop and add none."""
        return self.form != "vector" and "default" not in self.options and -1 not in self.pool

    @property
    def has_gaps(self):
        return "default" not in self.options and any(not row or None in row for row in self.rows)


class Table:
    """A CSV file that grows a field at a time."""

    def __init__(self, rng, sparse):
        self.rng = rng
        self.sparse = sparse  # whether TensorFlow gets the features as parse_example gives them
        self.row_count = rng.choice([1, 2, 7, 30, 100])
        self.trim = rng.random() < 0.5
        self.unused_names = rng.sample(NAMES, len(NAMES))
        self.fields = []

    def field(self, kinds, forms):
        """A field of one of the kinds and forms: an old one, or a new one."""
        old = [field for field in self.fields if field.kind in kinds and field.form in forms]
        if old and (self.rng.random() < 0.5 or len(self.fields) > 20):
            return self.rng.choice(old)
        return self.new_field(self.rng.choice(kinds), self.rng.choice(forms))

    def weights_of(self, field):
        """A float field with as many values in each row. Sums of quarters are exact."""
        if not field.weights:
            rows = [[self.rng.randint(-3, 12) / 4 for _ in row] for row in field.rows]
            options = {"separator": "|"} if field.form == "list" else {}
            field.weights = self.add("weight", field.form, [], options, rows)
        return field.weights

    def add(self, kind, form, pool, options, rows):
        self.fields.append(Field(self.unused_names.pop(), kind, form, pool, options, rows))
        return self.fields[-1]

    def new_field(self, kind, form):
        rng = self.rng
        pool = self.random_pool(kind, form)
        options = {}
        if kind in ("integer", "index"):
            options["dtype"] = "int64"
        elif rng.random() < 0.3:
            options["dtype"] = "string" if kind == "word" else "float32"
        if form == "list":
            options["separator"] = rng.choice(["|", ";", "::", " "])
            counts = [rng.choice([0, 1, 2, 3, 6]) for _ in range(self.row_count)]
            # TensorFlow's sequence columns fail on a batch without any value.
            counts[rng.randrange(self.row_count)] += 1
            return self.add(kind, form, pool, options, [rng.choices(pool, k=n) for n in counts])

        if rng.random() < 0.3:
            value = rng.choice(pool)
            options["default"] = float(value) if kind == "float" else json_value(value)
        may_be_missing = "default" in options or kind == "word" or rng.random() < 0.3
        if kind == "float" and "default" not in options:
            may_be_missing = False
        gaps = 0.2 if may_be_missing else 0

        width = 1 if form == "scalar" else rng.choice([2, 3, 4] if kind == "float" else [2])
        rows = [rng.choices(pool, k=width) for _ in range(self.row_count)]
        if form == "vector" and rng.random() < 0.5:
            options["from"] = [f"cell{len(self.fields)}_{i}" for i in range(width)]
            rows = [[None if rng.random() < gaps else value for value in row] for row in rows]
        elif form == "vector":
            options |= {"separator": "|", "shape": [width]}
            if "default" in options:
                rows = [[] if rng.random() < gaps else row for row in rows]
        else:
            rows = [[] if rng.random() < gaps else row for row in rows]
        return self.add(kind, form, pool, options, rows)

    def random_pool(self, kind, form):
        rng = self.rng
        if kind == "float":
            return distinct(random_float, rng, 40)
        if kind == "word":
            spaced = [" a", "a ", " "] if not self.trim and form == "scalar" else []
            return distinct(random_word, rng, 10) + spaced
        pool = list(range(8)) if kind == "index" else distinct(random_integer, rng, 10)
        # TensorFlow drops -1 from dense features only.
        if form == "scalar" and not self.sparse and rng.random() < 0.4:
            pool.append(-1)
        return pool

    def write(self, path):
        """Write the file, and return the spec's `input` and `fields` for it."""
        rng = self.rng
        # A row number keeps rows of missing cells from being empty rows.
        cells = {"row": list(range(self.row_count))}
        for field in self.fields:
            if "from" in field.options:
                cells |= dict(zip(field.options["from"], zip(*field.rows)))
            else:
                separator = field.options.get("separator", "")
                cells[field.name] = [separator.join(map(str, row)) for row in field.rows]
        names = rng.sample(list(cells), len(cells))

        options = {"delimiter": rng.choice(",\t;"), "trim": self.trim}
        with open(path, "w", newline="", encoding="utf-8") as file:
            writer = csv.writer(
                file,
                delimiter=options["delimiter"],
                quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
                lineterminator=rng.choice(["\n", "\r\n"]),
            )
            if rng.random() < 0.7:
                writer.writerow(names)
            else:
                options |= {"header": False, "names": names}
            writer.writerows(zip(*(cells[name] for name in names)))
        return options, {field.name: field.options for field in self.fields if field.options}
