"""The benchmark's input files, made once and kept in the user's cache."""

import gzip
import hashlib
import os
import subprocess
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import synthetic
from numpy.random import RandomState

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "featcol" / "bench"
ADULT_COPIES = 64


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:8]


def cached(name: str, blocks: Iterable[bytes]) -> Path:
    path = CACHE / name
    if not path.exists():
        print(f"writing {path}", flush=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        # An interrupted run must not leave a short file under the final name.
        unfinished = path.with_suffix(f".{os.getpid()}.part")
        try:
            with open(unfinished, "wb") as file:
                file.writelines(blocks)
            unfinished.rename(path)
        finally:
            unfinished.unlink(missing_ok=True)
    return path


def generated(
    name: str, make: Callable[[RandomState, int], bytes], rows: int, names: Iterable[str] = ()
) -> Path:
    generator = digest(Path(synthetic.__file__).read_bytes())
    header = ",".join(names).encode()
    blocks = synthetic.blocks(make, rows, width=header.count(b",") + 1)
    return cached(f"{name}-{rows}-{generator}.csv", chain([header and header + b"\n"], blocks))


def blocks_of(path: Path) -> Iterator[bytes]:
    with gzip.open(path) if path.suffix == ".gz" else open(path, "rb") as file:
        while block := file.read(1 << 22):
            yield block


def gzipped(path: Path) -> Path:
    """One member, at gzip's usual level."""

    def packed() -> Iterator[bytes]:
        packer = zlib.compressobj(6, wbits=31)
        yield from map(packer.compress, blocks_of(path))
        yield packer.flush()

    return cached(f"{path.name}.gz", packed())


def as_parquet(python: Path, path: Path, writer: str, copies: int = 1) -> Path:
    """Criteo's rows as that library writes them with snappy. `python` has the library."""

    def packed() -> Iterator[bytes]:
        script = Path(__file__).with_name("to_parquet.py")
        with tempfile.NamedTemporaryFile(dir=CACHE) as file:
            subprocess.run([python, script, writer, str(copies), path, file.name], check=True)
            yield from blocks_of(Path(file.name))

    return cached(f"{path.name}.{writer}.{copies}.parquet", packed())


def criteo(rows: int) -> Path:
    return generated("criteo", synthetic.criteo, rows)


def quoted_criteo(rows: int) -> Path:
    return generated("criteo-quoted", partial(synthetic.criteo, quote='"'), rows)


def spaced_criteo(rows: int) -> Path:
    """With its cells written "a", "b"."""

    def make(rng: RandomState, count: int) -> bytes:
        return synthetic.criteo(rng, count, '"').replace(b"\t", b", ")

    return generated("criteo-spaced", make, rows)


def criteo_with_inches(rows: int) -> Path:
    """The last cell of each row ends with a stray quote."""

    def make(rng: RandomState, count: int) -> bytes:
        return synthetic.criteo(rng, count).replace(b"\n", b'2"\n')

    return generated("criteo-inches", make, rows)


def decimals(rows: int, count: int = 100, not_available: float = 0) -> Path:
    make = partial(synthetic.decimals, count=count, not_available=not_available)
    names = ["label", *(f"x{i + 1}" for i in range(count))]
    return generated(f"decimals-{count}-{not_available}", make, rows, names)


def census(rows: int, adult: Path | None) -> Path:
    """Made-up rows, or the real file many times over, tidied so that every peer can read it."""
    if not adult:
        return generated("census", synthetic.census, rows)
    lines = [line.replace(b", ", b",") + b"\n" for line in adult.read_bytes().splitlines() if line]
    text = b"".join(lines)
    return cached(f"adult-{digest(text)}.csv", [text] * ADULT_COPIES)


def ratings(rows: int) -> tuple[Path, Path, Path]:
    """Ratings, users and movies. A peer is given the first, and finds the others by its name."""
    file = generated("ratings", synthetic.ratings, rows)
    users = cached(f"{file.name}.users", [synthetic.users(RandomState(1))])
    movies = cached(f"{file.name}.movies", [synthetic.movies(RandomState(1))])
    return file, users, movies


def tokens(rows: int, per_row: int, words: int, delimiter: str = ",") -> Path:
    """Rows of tokens drawn evenly from a number of words."""

    def make(rng: RandomState, count: int) -> bytes:
        ranks = rng.randint(words, size=(per_row, count)).astype(np.uint64)
        return synthetic.join([synthetic.token_cells(column) for column in ranks], delimiter)

    return generated(f"tokens-{per_row}-{words}-{ord(delimiter)}", make, rows)


def line_count(path: Path) -> int:
    """Count the lines, which also brings the file into the page cache before anyone is timed."""
    count = sum(block.count(b"\n") for block in blocks_of(path))
    if path.suffix != ".parquet":
        return count
    source, _, copies = path.stem.rsplit(".", 2)
    return line_count(path.with_name(source)) * int(copies)
