"""Random specs that tf.feature_column can express, grown from the outputs down to the fields."""

import json
import random
from dataclasses import dataclass

import numpy as np
from random_rows import Field, Table, distinct, json_value, random_integer, random_word

CATEGORICAL_KINDS = ["word", "word", "integer", "index"]
ANY_FORM = ["scalar", "scalar", "list", "list", "vector"]
NARROW_SIZES = [2, 3, 10, 64, 97, 1000]
WIDE_SIZES = [1_000_000, 2**31 - 1, 2**32 + 15, 2**40]
EXPRESSIONS = ["log1p(abs(x))", "max(x, 0)", "clip(x, -1, 2)", "x * x - 3"]


@dataclass
class Categorical:
    name: str
    num_ids: int
    field: Field | None = None  # set where it reads one field, value by value


class RandomSpec:
    """Writes spec.json, input.csv and the files that the spec names into a folder."""

    def __init__(self, seed, folder):
        self.rng = rng = random.Random(seed)
        self.folder = folder
        # Features come from decode_csv, or else from parse_example.
        self.sparse = rng.random() < 0.3
        self.table = Table(rng, self.sparse)
        self.columns = {}
        self.narrow = []  # categorical columns that later ones may read again

        makers = [self.dense, self.dense, self.cast, self.ids, self.sparse_output, self.ragged]
        makers += [self.sequence, self.id_sequence]
        outputs = {f"out{i}": make() for i, make in enumerate(rng.sample(makers, 3))}
        options, fields = self.table.write(folder / "input.csv")
        self.spec = {
            "version": 1,
            "input": options,
            "fields": fields,
            "columns": dict(rng.sample(list(self.columns.items()), len(self.columns))),
            "outputs": outputs,
        }
        text = json.dumps(self.spec, indent=1, ensure_ascii=rng.random() < 0.5)
        (folder / "spec.json").write_text(text, encoding="utf-8")

    def chance(self, share):
        return self.rng.random() < share

    def maybe(self, **choices):
        """Some of these members, each with one of its choices."""
        return {key: self.rng.choice(values) for key, values in choices.items() if self.chance(0.5)}

    def add(self, kind, **members):
        name = f"c{len(self.columns)}"
        self.columns[name] = {"type": kind, **members}
        return name

    # Columns

    def numeric(self, field=None):
        field = field or self.table.field(["float"], ["scalar", "scalar", "vector"])
        members = self.maybe(center=[1, -0.3, 2.5], scale=[2, 0.7, 3])
        if "center" in members and "from" in field.options:
            members["center"] = [self.rng.randint(-3, 3) for _ in field.options["from"]]
        if self.chance(0.2):
            members["expr"] = self.rng.choice(EXPRESSIONS)
        return self.add("numeric", key=field.name, **members)

    def bucketized(self, forms):
        field = self.table.field(
            ["float"], ["scalar", "vector"] if "vector" in forms else ["scalar"]
        )
        source = {"key": field.name} if self.chance(0.5) else {"column": self.numeric(field)}
        # Boundaries that equal values, before and after both are rounded to float32.
        candidates = {np.float32(value): float(value) for value in self.rng.sample(field.pool, 12)}
        boundaries = sorted(self.rng.sample(list(candidates.values()), self.rng.randint(1, 8)))
        name = self.add("bucketized", **source, boundaries=boundaries)
        return Categorical(name, (len(boundaries) + 1) * field.width)

    def hash_bucket(self, field, sizes):
        size = self.rng.choice(sizes)
        members = self.maybe(hash=["farmhash"], missing=["drop"])
        name = self.add("hash_bucket", key=field.name, hash_bucket_size=size, **members)
        return Categorical(name, size, field)

    def vocabulary(self, field):
        rng = self.rng
        absent = distinct(random_word if field.kind == "word" else random_integer, rng, 3)
        words = list(dict.fromkeys(rng.sample(field.pool, rng.randint(1, 6)) + absent))
        rng.shuffle(words)
        if self.chance(0.6):
            members = {"vocabulary_list": [json_value(word) for word in words]}
        else:
            members = {"vocabulary_file": f"words{len(self.columns)}.txt"}
            end = rng.choice(["\n", "\r\n"])
            text = end.join(map(str, words)) + rng.choice([end, ""])
            (self.folder / members["vocabulary_file"]).write_bytes(text.encode())
            members |= self.maybe(vocabulary_size=range(1, len(words) + 1))
        size = members.get("vocabulary_size", len(words))
        members |= self.maybe(num_oov_buckets=[1, 2, 7]) or self.maybe(
            default_value=range(-1, size)
        )
        name = self.add("vocabulary", key=field.name, **members)
        return Categorical(name, size + members.get("num_oov_buckets", 0), field)

    def identity(self, field):
        size = self.rng.choice([3, 8, 20])
        members = {}
        if field.kind != "index" or size < 8 or self.chance(0.3):
            members["default_value"] = self.rng.randrange(size)
        name = self.add("identity", key=field.name, num_buckets=size, **members)
        return Categorical(name, size, field)

    def lookup(self, field):
        """A column that may be a cross's key, which a hashed one may not."""
        if field.kind != "word" and self.chance(0.5):
            return self.identity(field)
        return self.vocabulary(field)

    def over_field(self, field, sizes=NARROW_SIZES):
        return self.hash_bucket(field, sizes) if self.chance(0.35) else self.lookup(field)

    def cross_key(self, forms, depth):
        choice = self.rng.random()
        if choice < 0.15:
            return {"column": self.bucketized(forms).name}
        if choice < 0.3 and depth < 2:
            return {"column": self.crossed(["scalar"], NARROW_SIZES, depth + 1).name}
        field = self.table.field(CATEGORICAL_KINDS, forms)
        # A dense int64 tensor has no way to say that a value is missing.
        inexpressible = field.kind != "word" and field.form != "list" and field.has_gaps
        if choice < 0.55 or (inexpressible and not self.sparse):
            return {"column": self.lookup(field).name}
        return field.name

    def crossed(self, forms, sizes, depth=0):
        keys = [self.cross_key(forms, depth) for _ in range(self.rng.choice([2, 2, 3]))]
        size = self.rng.choice(sizes)
        members = self.maybe(hash_key=[0, 1, 5, 0xDECAFCAFFE, str(2**63 - 1)])
        members |= {"raw_keys": "sparse"} if self.sparse else self.maybe(raw_keys=["dense"])
        return Categorical(self.add("crossed", keys=keys, hash_bucket_size=size, **members), size)

    def weighted(self, source):
        """The column with weights, now and then, if it can have them."""
        if not (source.field and source.field.can_be_weighted and self.chance(0.5)):
            return source
        key = self.table.weights_of(source.field).name
        return Categorical(self.add("weighted", column=source.name, weight_key=key), source.num_ids)

    def categorical(self, forms=ANY_FORM, sizes=NARROW_SIZES):
        if forms is ANY_FORM and self.narrow and self.chance(0.2):
            return self.rng.choice(self.narrow)
        choice = self.rng.random()
        if choice < 0.15:
            column = self.bucketized(forms)
        elif choice < 0.45:
            column = self.crossed(forms, sizes)
        else:
            column = self.over_field(self.table.field(CATEGORICAL_KINDS, forms), sizes)
        if column.num_ids <= max(NARROW_SIZES):
            self.narrow.append(column)
        return column

    def embeddings(self, sources):
        """A column for each source; several share their table."""
        dimension = self.rng.choice([1, 2, 5, 8, 17])
        file = f"table{len(self.columns)}.npy"
        values = np.random.default_rng(self.rng.getrandbits(32))
        shape = (sources[0].num_ids, dimension)
        np.save(self.folder / file, values.normal(0, 0.5, shape).astype(np.float32))
        members = {"dimension": dimension, "weights": file}
        members |= self.maybe(combiner=["mean", "sum", "sqrtn"], max_norm=[0.5, 1, 2])
        if len(sources) > 1:
            members["table"] = file.removesuffix(".npy")
        return [self.add("embedding", column=source.name, **members) for source in sources]

    def twin(self, column, forms):
        """A column with the same ids over a field of the same kind."""
        field = self.table.field([column.field.kind], forms)
        members = {**self.columns[column.name], "key": field.name}
        kind = members.pop("type")
        if kind == "vocabulary" and self.chance(0.5):
            members = {"key": field.name, "vocabulary_of": column.name}
        return Categorical(self.add(kind, **members), column.num_ids, field)

    def dense_columns(self):
        choice = self.rng.random()
        if choice < 0.2:
            return [self.numeric()]
        if choice < 0.3:
            return [self.bucketized(ANY_FORM).name]
        if choice < 0.6:
            return [self.add("indicator", column=self.weighted(self.categorical()).name)]
        if choice < 0.85:
            return self.embeddings([self.weighted(self.categorical())])
        first = self.over_field(self.table.field(CATEGORICAL_KINDS, ANY_FORM))
        return self.embeddings([self.weighted(first), self.weighted(self.twin(first, ANY_FORM))])

    # Outputs

    def several(self, make, most=4):
        names = [name for _ in range(self.rng.randint(1, most)) for name in make()]
        names = list(dict.fromkeys(names))
        return self.rng.sample(names, len(names))

    def order(self):
        return {"order": "tensorflow"} if self.chance(0.6) else self.maybe(order=["listed"])

    def dense(self):
        return {"type": "dense", "columns": self.several(self.dense_columns, 5), **self.order()}

    def cast(self):
        field = self.table.field(["float"], ["scalar", "vector"])
        dtype = self.rng.choice(["float16", "float64", "int8", "int16", "int32", "int64", "bool"])
        return {"type": "dense", "columns": [self.add("numeric", key=field.name)], "dtype": dtype}

    def ids(self):
        columns = self.several(
            lambda: [self.categorical(["scalar"], NARROW_SIZES + WIDE_SIZES).name]
        )
        return {"type": "ids", "columns": columns, "pad_value": self.rng.choice([-1, -7, 0])}

    def any_categorical(self):
        return self.weighted(self.categorical(sizes=NARROW_SIZES + WIDE_SIZES)).name

    def sparse_output(self):
        def make():
            return self.dense_columns() if self.chance(0.25) else [self.any_categorical()]

        members = self.order() | self.maybe(layout=["coo"])
        return {"type": "sparse", "columns": self.several(make), **members}

    def ragged(self):
        column = self.any_categorical()
        layout = {} if self.columns[column]["type"] == "weighted" else self.maybe(layout=["coo"])
        return {"type": "ragged", "columns": [column], **layout}

    def window(self, field):
        if self.chance(0.5):
            members = {"length": max(map(len, field.rows)) + self.rng.randrange(3)}
        else:
            members = {"length": self.rng.randint(1, 5), "keep": self.rng.choice(["first", "last"])}
        return members | self.maybe(pad=["left", "right"])

    def sequence(self):
        field = self.table.field(CATEGORICAL_KINDS, ["list"])

        def make():
            choice = self.rng.random()
            if choice < 0.25:
                return [self.numeric(self.table.weights_of(field))]
            source = self.over_field(field)
            if choice < 0.55:
                return [self.add("indicator", column=source.name)]
            if choice < 0.85:
                return self.embeddings([source])
            # The history shares its table with an item that no output reads.
            return self.embeddings([source, self.twin(source, ["scalar"])])[:1]

        columns = self.several(make, 3)
        return {"type": "sequence", "columns": columns, **self.window(field), **self.order()}

    def id_sequence(self):
        field = self.table.field(CATEGORICAL_KINDS, ["list"])
        column = self.over_field(field, NARROW_SIZES + WIDE_SIZES)
        members = self.window(field) | self.maybe(pad_value=[0, -2])
        return {"type": "sequence", "columns": [column.name], **members}
