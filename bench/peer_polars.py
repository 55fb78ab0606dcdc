"""The benchmark's jobs in Polars. See peer.py."""

from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.compute  # noqa: F401  (or its import would be timed)
import xxhash
from peer import (
    AGES,
    BUCKETS,
    CENSUS,
    FOLDS,
    INTEGERS,
    MEASUREMENTS,
    NUMERIC,
    OCCUPATION_TABLE,
    SMOOTHING,
    TOKENS,
    USER_WORDS,
    VOCABULARIES,
    main,
    save,
)


def scan_criteo(path: str) -> pl.LazyFrame:
    if path.endswith(".parquet"):
        return pl.scan_parquet(path).cast(dict.fromkeys(INTEGERS, pl.Float32))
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


def fit_ids(table: pl.DataFrame, name: str, words: pl.Expr, out: Path) -> pl.Expr:
    """Save the vocabulary of a column whose rows each stand for "len" ratings; look `words` up."""
    counts = table.group_by(name).agg(pl.sum("len"))
    vocabulary = counts.sort("len", name, descending=[True, False]).select(name)
    vocabulary.write_csv(out / f"{name}.txt", include_header=False)
    return words.replace_strict(vocabulary[name], np.arange(len(vocabulary), dtype=np.int32))


def encode_users(path: str, ratings: pl.DataFrame, out: Path) -> pl.DataFrame:
    schema = {"user_id": pl.Int32} | dict.fromkeys(USER_WORDS, pl.String)
    users = pl.read_csv(path, has_header=False, schema=schema)
    counts = ratings.lazy().group_by("user_id").len().collect(engine="streaming")
    users = users.join(counts, "user_id")
    folds = [xxhash.xxh3_64_intdigest(b"%d" % user) % FOLDS for user in users["user_id"]]
    ids = {name: fit_ids(users, name, pl.col(name), out) for name in schema}
    return users.select(
        "user_id", user=ids.pop("user_id"), fold=pl.Series(folds, dtype=pl.Int32), **ids
    )


def encode_movies(path: str, sums: pl.DataFrame, out: Path) -> pl.DataFrame:
    schema = {"movie_id": pl.Int32, "title": pl.String, "genres": pl.String}
    movies = pl.read_csv(path, has_header=False, schema=schema)
    movies = movies.join(sums.group_by("movie_id").agg(pl.sum("len")), "movie_id")
    movies = movies.with_columns(pl.col("genres").str.split("|"))
    genre = fit_ids(movies.explode("genres", empty_as_null=False), "genres", pl.element(), out)
    movie = fit_ids(movies, "movie_id", pl.col("movie_id"), out)
    return movies.select("movie_id", pl.col("genres").list.eval(genre), movie=movie)


def target_mean() -> pl.Expr:
    """Over the sums of each film and fold."""

    def of_other_folds(column: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
        return column.sum().over("movie_id") - column, column.sum() - column.sum().over("fold")

    liked, all_liked = of_other_folds(pl.col("label"))
    count, all_count = of_other_folds(pl.col("len"))
    return ((liked + SMOOTHING * all_liked / all_count) / (count + SMOOTHING)).cast(pl.Float32)


def join_job(path: str, out: Path) -> None:
    """Words are counted and looked up in the small tables, so that only ids are joined."""
    schema = dict.fromkeys(["user_id", "movie_id", "rating", "timestamp"], pl.Int32)
    label = (pl.col("rating") > 3).cast(pl.Int32)
    scan = pl.scan_csv(path, has_header=False, schema=schema, quote_char=None)
    ratings = scan.select("user_id", "movie_id", label=label).collect(engine="streaming")
    users = encode_users(f"{path}.users", ratings, out)
    rows = ratings.join(users, "user_id", "left", maintain_order="left")

    # One integer for a film and a fold is quicker to group and join by than the pair.
    rows = rows.with_columns(pair=pl.col("movie_id") * FOLDS + pl.col("fold"))
    sums = rows.lazy().group_by("pair").agg(pl.sum("label"), pl.len()).collect(engine="streaming")
    sums = sums.with_columns(movie_id=pl.col("pair") // FOLDS, fold=pl.col("pair") % FOLDS)
    movies = encode_movies(f"{path}.movies", sums, out)
    pairs = sums.join(movies, "movie_id").select("pair", "movie", rate=target_mean())
    done = rows.join(pairs, "pair", "left", maintain_order="left")

    ids = done.select("user", "movie", *USER_WORDS).to_numpy()
    save(out, label=done["label"].to_numpy(), rate=done["rate"].to_numpy(), ids=ids)
    # Arrow gathers lists faster than a join does.
    genres = movies.sort("movie")["genres"].to_arrow().take(done["movie"].to_numpy())
    save(out, **{"genres.offsets": genres.offsets, "genres.values": genres.values})


JOBS = {
    "hash": hash_job,
    "vocabulary": vocabulary_job,
    "census": census_job,
    "decimals": decimals_job,
    "join": join_job,
}

if __name__ == "__main__":
    main(pl.__version__, JOBS)
