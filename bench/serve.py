"""One request of the Criteo hash job: from a dict of Python lists, as JSON gives them, to arrays.

usage: serve.py featcol|plain|polars|tensorflow INPUT OUTPUT_FOLDER

The request has all of INPUT's rows. It prints JSON: a version, and the median and the 99th
percentile of the seconds that the request took. Plain Python and Polars do as much work as the
others, but cannot give TensorFlow's ids.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from peer import BUCKETS, INTEGERS, SPECS, TOKENS, save

SECONDS = 1.0
Request = dict[str, list[Any]]
# A version, and a function that gives the dense features and the ids.
Server = tuple[str, Callable[[Request], tuple[Any, Any]]]


def with_featcol() -> Server:
    import featcol

    features = featcol.load(SPECS / "criteo_hash.json")

    def serve(request: Request) -> tuple[Any, Any]:
        tensors = features.transform(request, only=("dense", "ids"))
        return tensors["dense"], tensors["ids"]

    return featcol.__version__, serve


def with_plain_python() -> Server:
    import xxhash

    digest = xxhash.xxh3_64_intdigest

    def serve(request: Request) -> tuple[Any, Any]:
        numbers = np.array([request[name] for name in INTEGERS], np.float32)
        ids = [[digest(word) % BUCKETS for word in request[name]] for name in TOKENS]
        return np.log1p(np.maximum(numbers, 0)).T, np.array(ids, np.int32).T

    return f"with xxhash {xxhash.VERSION}", serve


def with_polars() -> Server:
    import polars as pl

    dense = pl.col(INTEGERS).clip(0).log1p().cast(pl.Float32)
    ids = (pl.col(TOKENS).hash() % BUCKETS).cast(pl.Int32)

    def serve(request: Request) -> tuple[Any, Any]:
        frame = pl.DataFrame(request)
        return frame.select(dense).to_numpy(), frame.select(ids).to_numpy()

    return pl.__version__, serve


def with_tensorflow() -> Server:
    """The lists become two tensors, since each argument of a tf.function has its own cost."""
    import tensorflow as tf
    from tensorflow.python.feature_column.feature_column_v2 import FeatureTransformationCache

    tf.get_logger().setLevel("ERROR")
    numeric = [
        tf.feature_column.numeric_column(name, normalizer_fn=lambda x: tf.math.log1p(tf.nn.relu(x)))
        for name in INTEGERS
    ]
    hashed = [tf.feature_column.categorical_column_with_hash_bucket(c, BUCKETS) for c in TOKENS]
    # The columns drop an empty word, which the spec keeps.
    keep = int(tf.strings.to_hash_bucket_fast("", BUCKETS))

    def compute(numbers: Any, words: Any) -> tuple[Any, Any]:
        cache = FeatureTransformationCache(
            dict(zip(INTEGERS + TOKENS, [*tf.unstack(numbers), *tf.unstack(words)]))
        )
        dense = [column.get_dense_tensor(cache, None) for column in numeric]
        sparse = [column.get_sparse_tensors(cache, None).id_tensor for column in hashed]
        ids = [tf.sparse.to_dense(each, keep) for each in sparse]
        return tf.concat(dense, 1), tf.cast(tf.concat(ids, 1), tf.int32)

    shapes = [tf.TensorSpec([13, None], tf.float32), tf.TensorSpec([26, None], tf.string)]
    graph = tf.function(compute).get_concrete_function(*shapes)

    def serve(request: Request) -> tuple[Any, Any]:
        numbers = tf.constant([request[name] for name in INTEGERS], tf.float32)
        dense, ids = graph(numbers, tf.constant([request[name] for name in TOKENS]))
        return dense.numpy(), ids.numpy()

    return tf.__version__, serve


SERVERS = {
    "featcol": with_featcol,
    "plain": with_plain_python,
    "polars": with_polars,
    "tensorflow": with_tensorflow,
}


def read_request(path: Path) -> Request:
    cells = list(zip(*(line.split("\t") for line in path.read_text().splitlines())))
    numbers = {name: [float(cell or 0) for cell in each] for name, each in zip(INTEGERS, cells[1:])}
    return numbers | {name: list(each) for name, each in zip(TOKENS, cells[14:])}


def main() -> None:
    if len(sys.argv) != 4 or sys.argv[1] not in SERVERS:
        sys.exit(__doc__)
    version, serve = SERVERS[sys.argv[1]]()
    request, out = read_request(Path(sys.argv[2])), Path(sys.argv[3])
    dense, ids = serve(request)
    out.mkdir(exist_ok=True)
    save(out, dense=dense, ids=ids)
    times = []
    end = time.perf_counter() + SECONDS
    while (start := time.perf_counter()) < end:
        serve(request)
        times.append(time.perf_counter() - start)
    median, tail = np.percentile(times, [50, 99]).tolist()
    print(json.dumps({"version": version, "seconds": median, "tail": tail}))


if __name__ == "__main__":
    main()
