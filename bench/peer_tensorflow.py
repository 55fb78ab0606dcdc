"""The benchmark's jobs in tf.data and tf.feature_column, written as raw tensors. See peer.py."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import tensorflow as tf
import tf_keras
from peer import AGES, BUCKETS, CENSUS, NUMERIC, OCCUPATION_TABLE, VOCABULARIES, main
from tensorflow.python.feature_column.feature_column_v2 import FeatureTransformationCache

fc = tf.feature_column


def drain(path: str, step: Callable[[tf.Tensor], dict[str, tf.Tensor]], out: Path) -> None:
    batches = tf.data.TextLineDataset(path, buffer_size=1 << 22).batch(8192)
    files: dict[str, BinaryIO] = {}
    with ExitStack() as stack:
        for batch in batches.map(step, num_parallel_calls=tf.data.AUTOTUNE).prefetch(4):
            for name, tensor in batch.items():
                if name not in files:
                    files[name] = stack.enter_context(open(out / f"{name}.bin", "wb"))
                files[name].write(tensor.numpy())


def hash_job(path: str, out: Path) -> None:
    defaults = [[0], *[[0.0]] * 13, *[[""]] * 26]

    def step(lines: tf.Tensor) -> dict[str, tf.Tensor]:
        cells = tf.io.decode_csv(lines, defaults, field_delim="\t", use_quote_delim=False)
        ids = [tf.cast(tf.strings.to_hash_bucket_fast(c, BUCKETS), tf.int32) for c in cells[14:]]
        dense = tf.math.log1p(tf.maximum(tf.stack(cells[1:14], 1), 0))
        return {"label": cells[0], "dense": dense, "ids": tf.stack(ids, 1)}

    drain(path, step, out)


def census_job(path: str, out: Path) -> None:
    words = [fc.categorical_column_with_vocabulary_list(*pair) for pair in VOCABULARIES.items()]
    occupation = fc.categorical_column_with_hash_bucket("occupation", 1000)
    age = fc.bucketized_column(fc.numeric_column("age"), AGES)
    wide = [
        *words,
        occupation,
        age,
        fc.crossed_column(["education", "occupation"], 1000),
        fc.crossed_column([age, "education", "occupation"], 1000),
    ]
    table = tf.constant_initializer(OCCUPATION_TABLE)
    deep = tf_keras.layers.DenseFeatures(
        [fc.numeric_column(name) for name in NUMERIC]
        + [fc.indicator_column(column) for column in words]
        + [fc.embedding_column(occupation, 8, initializer=table)]
    )
    deep.build(None)
    defaults = [[0.0 if name in NUMERIC else ""] for name in CENSUS]

    def step(lines: tf.Tensor) -> dict[str, tf.Tensor]:
        features = dict(zip(CENSUS, tf.io.decode_csv(lines, defaults)))
        cache = FeatureTransformationCache(features)
        ids = [tf.cast(c.get_sparse_tensors(cache, None).id_tensor.values, tf.int32) for c in wide]
        label = tf.cast(features["income"] == ">50K", tf.int32)
        return {"deep": deep(features), "wide": tf.stack(ids, 1), "label": label}

    drain(path, step, out)


if __name__ == "__main__":
    tf.get_logger().setLevel("ERROR")
    main(tf.__version__, {"hash": hash_job, "census": census_job})
