"""The benchmark's jobs in Polars. See peer.py."""

from pathlib import Path

import numpy as np
import polars as pl
from peer import (
    AGES,
    BUCKETS,
    CENSUS,
    INTEGERS,
    MEASUREMENTS,
    NUMERIC,
    OCCUPATION_TABLE,
    TOKENS,
    VOCABULARIES,
    main,
    save,
)


def scan_criteo(path: str) -> pl.LazyFrame:
    schema = {"label": pl.Int32}
    schema |= dict.fromkeys(INTEGERS, pl.Float32) | dict.fromkeys(TOKENS, pl.String)
    return pl.scan_csv(path, separator="\t", has_header=False, schema=schema, quote_char=None)


def save_criteo(frame: pl.LazyFrame, ids: list[pl.Expr], out: Path) -> None:
    dense = [pl.col(name).fill_null(0).clip(lower_bound=0).log1p() for name in INTEGERS]
    done = frame.select("label", *dense, *ids).collect(engine="streaming")
    save(
        out,
        label=done["label"].to_numpy(),
        dense=done.select(INTEGERS).to_numpy(),
        ids=done.select(TOKENS).to_numpy(),
    )


def hash_job(path: str, out: Path) -> None:
    ids = [(pl.col(name).hash() % BUCKETS).cast(pl.Int32) for name in TOKENS]
    save_criteo(scan_criteo(path), ids, out)


def vocabulary_job(path: str, out: Path) -> None:
    frame = scan_criteo(path).collect(engine="streaming")
    ids = []
    for name in TOKENS:
        counts = frame[name].drop_nulls().value_counts()
        words = counts.filter(pl.col("count") >= 2).sort("count", descending=True)[name]
        words.to_frame().write_csv(out / f"{name}.txt", include_header=False)
        known = pl.col(name).cast(pl.Enum(words), strict=False)
        ids.append(known.to_physical().cast(pl.Int32).fill_null(len(words)))
    save_criteo(frame.lazy(), ids, out)


def census_job(path: str, out: Path) -> None:
    schema = {name: pl.Float32 if name in NUMERIC else pl.String for name in CENSUS}
    age = pl.sum_horizontal((pl.col("age") >= boundary).cast(pl.UInt8) for boundary in AGES)
    education, occupation = pl.col("education").hash(1), pl.col("occupation").hash(2)
    ids = [pl.col(name).cast(pl.Enum(words)).to_physical() for name, words in VOCABULARIES.items()]
    ids += [
        (occupation % 1000).cast(pl.Int32),
        age.alias("age_buckets"),
        ((education ^ occupation) % 1000).cast(pl.Int32).alias("pair"),
        ((education ^ occupation ^ age.hash(3)) % 1000).cast(pl.Int32).alias("triple"),
    ]
    label = (pl.col("income") == ">50K").cast(pl.Int32)
    frame = pl.scan_csv(path, has_header=False, schema=schema)
    done = frame.select(*NUMERIC, *ids, label).collect(engine="streaming")

    deep = np.zeros((len(done), 51), np.float32)
    at, rows = len(NUMERIC), np.arange(len(done))
    deep[:, :at] = done.select(NUMERIC).to_numpy()
    for name, words in VOCABULARIES.items():
        deep[rows, at + done[name].to_numpy()] = 1
        at += len(words)
    deep[:, at:] = OCCUPATION_TABLE.take(done["occupation"].to_numpy(), 0)
    wide = pl.col(*VOCABULARIES, "occupation", "age_buckets", "pair", "triple").cast(pl.Int32)
    save(out, deep=deep, wide=done.select(wide).to_numpy(), label=done["income"].to_numpy())


def decimals_job(path: str, out: Path) -> None:
    schema = {"label": pl.Int32} | dict.fromkeys(MEASUREMENTS, pl.Float32)
    frame = pl.scan_csv(path, schema=schema).collect(engine="streaming")
    values = pl.col(MEASUREMENTS)
    scores = ((values - values.mean()) / values.std(ddof=0)).fill_null(0)
    save(out, label=frame["label"].to_numpy(), dense=frame.select(scores).to_numpy())


JOBS = {
    "hash": hash_job,
    "vocabulary": vocabulary_job,
    "census": census_job,
    "decimals": decimals_job,
}

if __name__ == "__main__":
    main(pl.__version__, JOBS)
