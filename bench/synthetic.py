"""Write made-up rows in the shape of a public data set to standard output.

usage: synthetic.py {criteo,census,decimals} ROWS [SEED]

A block of cells is a matrix of bytes, one row a cell, padded with zeros that `join` drops.
"""

import sys
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

Cells = NDArray[np.uint8]

BLOCK_ROWS = 200_000
BLOCK_CELLS = 40 * BLOCK_ROWS
HEX_DIGITS = np.frombuffer(b"0123456789abcdef", np.uint8)

# Criteo: the cardinalities of the Kaggle set, and about its shares of empty cells.
# fmt: off
CARDINALITIES = [1460, 583, 10131227, 2202608, 305, 24, 12517, 633, 3, 93145, 5683, 8351593, 3194,
                 27, 14992, 5461306, 10, 5652, 2173, 4, 7046547, 18, 15, 286181, 105, 142572]
TOKEN_EMPTY = {2: .03, 3: .03, 5: .12, 11: .03, 15: .03, 18: .44, 19: .44, 20: .03, 21: .76,
               23: .03, 24: .44, 25: .44}
INTEGER_EMPTY = [.45, 0, .21, .22, .03, .22, .04, 0, .04, .45, .04, .77, .22]
INTEGER_SCALE = [1, 3, 2.5, 1.8, 7, 4, 2, 2.3, 4, .3, 1, .4, 1.8]

# Census: each word with a rough weight. Education is listed by years of schooling.
WORKCLASS = {"Private": 70, "Self-emp-not-inc": 8, "Local-gov": 6, "?": 6, "State-gov": 4,
             "Self-emp-inc": 3, "Federal-gov": 3, "Without-pay": .1, "Never-worked": .1}
EDUCATION = {"Preschool": .2, "1st-4th": .5, "5th-6th": 1, "7th-8th": 2, "9th": 2, "10th": 3,
             "11th": 4, "12th": 1, "HS-grad": 32, "Some-college": 22, "Assoc-voc": 4,
             "Assoc-acdm": 3, "Bachelors": 16, "Masters": 5, "Prof-school": 2, "Doctorate": 1}
HOUSEHOLD = {"Married-civ-spouse Husband Male": 40, "Married-civ-spouse Wife Female": 5,
             "Married-AF-spouse Wife Female": .1, "Married-spouse-absent Unmarried Female": 1,
             "Never-married Own-child Male": 8, "Never-married Own-child Female": 7,
             "Never-married Not-in-family Male": 9, "Never-married Not-in-family Female": 6,
             "Never-married Other-relative Male": 3, "Divorced Not-in-family Male": 7,
             "Divorced Unmarried Female": 7, "Separated Unmarried Female": 3,
             "Widowed Not-in-family Female": 3}
OCCUPATION = {"Prof-specialty": 13, "Craft-repair": 13, "Exec-managerial": 12, "Adm-clerical": 12,
              "Sales": 11, "Other-service": 10, "Machine-op-inspct": 6, "?": 6,
              "Transport-moving": 5, "Handlers-cleaners": 4, "Farming-fishing": 3,
              "Tech-support": 3, "Protective-serv": 2, "Priv-house-serv": .5, "Armed-Forces": .1}
RACE = {"White": 85, "Black": 10, "Asian-Pac-Islander": 3, "Amer-Indian-Eskimo": 1, "Other": 1}
COUNTRY = {"United-States": 90, "Mexico": 3, "?": 2, "Philippines": 1, "Germany": 1, "Canada": 1,
           "India": 1, "England": 1}

# Ratings: twice MovieLens 1M's users, and about its films and genres.
USERS, MOVIES = 12_000, 4_000
GENRES = ["Action", "Adventure", "Animation", "Children's", "Comedy", "Crime", "Documentary",
          "Drama", "Fantasy", "Film-Noir", "Horror", "Musical", "Mystery", "Romance", "Sci-Fi",
          "Thriller", "War", "Western"]

ALPHABETS = ["aeioulmnrstéèüößçñ", "aeinorstłżśčřőğ", "абвгдежзийклмнопрстуя", "αβγδεηικλμνοπάέή",
             "東京大阪北海道山田中川市区のがでー", "서울부산대구인천광주"]
# fmt: on


def text_cells(values: NDArray[np.generic] | Sequence[str]) -> Cells:
    text = np.asarray(values).astype("S")
    return text.view(np.uint8).reshape(len(text), -1)


def token_cells(ranks: NDArray[np.uint64], column: int = 0) -> Cells:
    """Eight hex digits for each rank. The factor is odd, so different ranks stay different."""
    words = (ranks + np.uint64(column << 24)) * np.uint64(2654435761)
    shifts = np.arange(28, -4, -4).astype(np.uint64)
    return HEX_DIGITS.take((words[:, None] >> shifts).astype(np.uint8) & 15)


def join(columns: Sequence[Cells], delimiter: str, quote: str = "") -> bytes:
    def constant(text: str) -> Cells:
        return np.tile(np.frombuffer(text.encode(), np.uint8), (len(columns[0]), 1))

    parts = [constant(quote)]
    between = constant(quote + delimiter + quote)
    for cells in columns:
        parts += [cells, between]
    parts[-1] = constant(quote + "\n")
    text = np.hstack(parts).ravel()
    return bytes(text[text != 0].tobytes())


def criteo(rng: RandomState, rows: int, quote: str = "") -> bytes:
    """A label, 13 integers and 26 tokens that are log-uniform over their cardinalities."""
    columns = [(text_cells((rng.random(rows) < 0.26).astype(np.int8)), 0.0)]
    for column, scale in enumerate(INTEGER_SCALE):
        values = np.exp(np.minimum(rng.normal(scale, 1.6, rows), 16)).astype(np.int32)
        columns.append((text_cells(values - 2 * (column == 1)), INTEGER_EMPTY[column]))
    for column, size in enumerate(CARDINALITIES):
        ranks = np.exp(rng.random(rows) * np.log(size + 1)).astype(np.uint64)
        columns.append((token_cells(ranks, column), TOKEN_EMPTY.get(column, 0)))
    kept = [cells * (rng.random(rows) >= empty)[:, None] for cells, empty in columns]
    return join(kept, "\t", quote)


def census(rng: RandomState, rows: int) -> bytes:
    """The cells of the UCI Adult set. Income rises with age, schooling, hours and marriage."""

    def draw(weights: Mapping[str, float]) -> NDArray[np.int64]:
        shares = np.array(list(weights.values()))
        return rng.choice(len(shares), rows, p=shares / shares.sum())

    def words(weights: Mapping[str, float]) -> Cells:
        return text_cells(list(weights))[draw(weights)]

    def rarely(share: float, low: int, high: int) -> Cells:
        return text_cells(rng.randint(low, high, rows, np.int32) * (rng.random(rows) < share))

    age = np.minimum(17 + rng.gamma(2.5, 8.7, rows), 90).astype(np.int8)
    hours = np.where(rng.random(rows) < 0.5, 40, rng.normal(41, 15, rows).clip(1, 99))
    school, household = draw(EDUCATION), draw(HOUSEHOLD)
    married = np.array([key.startswith("Married") for key in HOUSEHOLD])[household]
    marital, relation, gender = (
        text_cells(part)[household] for part in zip(*(key.split() for key in HOUSEHOLD))
    )
    score = 0.03 * age + 0.4 * school + 0.03 * hours + 2.3 * married + rng.logistic(size=rows)
    columns = [
        text_cells(age),
        words(WORKCLASS),
        text_cells(rng.lognormal(12, 0.55, rows).astype(np.int32)),
        text_cells(list(EDUCATION))[school],
        text_cells((school + 1).astype(np.int8)),
        marital,
        words(OCCUPATION),
        relation,
        words(RACE),
        gender,
        rarely(0.08, 500, 20000),
        rarely(0.05, 200, 3000),
        text_cells(hours.astype(np.int8)),
        words(COUNTRY),
        text_cells(["<=50K", ">50K"])[(score > 9).astype(int)],
    ]
    return join(columns, ",")


def ratings(rng: RandomState, rows: int) -> bytes:
    """A user, a film, stars and a time, in no order. Low ids are the more frequent."""
    user, movie = (1 + (size * rng.random(rows) ** 2).astype(np.int32) for size in (USERS, MOVIES))
    stars = np.rint(rng.normal(3 + movie % 7 / 5, 1)).clip(1, 5).astype(np.int8)
    time = rng.randint(956_000_000, 1_046_000_000, rows, np.int32)
    return join([text_cells(column) for column in (user, movie, stars, time)], ",")


def users(rng: RandomState) -> bytes:
    """An id, a gender, an age, an occupation and a zip code."""
    zips = [f"{code:05}" for code in rng.randint(100_000, size=USERS // 2)]
    words = [["F", "M"], [1, 18, 25, 35, 45, 50, 56], range(21), zips]
    columns = [np.arange(USERS) + 1, *(rng.choice(np.array(each), USERS) for each in words)]
    return join([text_cells(column) for column in columns], ",")


def movies(rng: RandomState) -> bytes:
    """An id, a title and one to three genres."""
    ids = np.arange(MOVIES) + 1
    titles = [f"Film number {id} ({1920 + id % 80})" for id in ids]
    genres = ["|".join(rng.choice(GENRES, rng.randint(1, 4), replace=False)) for _ in ids]
    return join([text_cells(ids), text_cells(titles), text_cells(genres)], ",")


def decimal_cells(values: NDArray[np.float64], places: int) -> Cells:
    """As "%.*f" writes them."""
    scaled = np.rint(np.abs(values) * 10**places).astype(np.int64)
    whole, fraction = np.divmod(scaled, 10**places)
    digits = fraction[:, None] // 10 ** np.arange(places)[::-1] % 10 + ord("0")
    sign, point = (values < 0) * ord("-"), np.full(len(values), ord("."))
    return np.column_stack([sign, text_cells(whole), point, digits]).astype(np.uint8)


def decimals(rng: RandomState, rows: int, count: int = 100, not_available: float = 0) -> bytes:
    """A label, and measurements of several sizes with 1 to 9 places. Every tenth has gaps."""
    columns = [text_cells(rng.randint(2, size=rows, dtype=np.int8))]
    for column in range(count):
        values = rng.normal(column % 3, 10.0 ** (column % 4), rows)
        cells = decimal_cells(values, (1, 2, 4, 6, 9)[column % 5])
        cells[rng.random(rows) < 0.2 * (column % 10 == 9)] = 0
        cells[rng.random(rows) < not_available] = list(b"NA".ljust(cells.shape[1], b"\0"))
        columns.append(cells)
    return join(columns, ",")


def times(rng: RandomState, rows: int) -> bytes:
    """Four cells such as "Mar 9, 2024 2:05 PM"."""
    days = np.arange("2015-01-01", "2025-01-01", dtype="datetime64[D]").tolist()
    dates = text_cells([f"{day:%b} {day.day}, {day.year} " for day in days])
    clocks = text_cells(
        [f"{(at // 60 - 1) % 12 + 1}:{at % 60:02} {'AP'[at // 720]}M" for at in range(1440)]
    )
    columns = [
        np.hstack([part[rng.randint(len(part), size=rows)] for part in (dates, clocks)])
        for _ in range(4)
    ]
    return join(columns, ",", '"')


def foreign_words(rng: RandomState, rows: int) -> bytes:
    """Eight cells of words in several scripts. In one word of fifty, accents stand apart."""
    words = []
    for number in range(20_000):
        letters = list(ALPHABETS[number % len(ALPHABETS)])
        word = "".join(rng.choice(letters, rng.randint(3, 10)))
        words.append(unicodedata.normalize("NFD" if rng.random() < 0.02 else "NFC", word).encode())
    cells = np.array(words).view(np.uint8).reshape(len(words), -1)
    return join([cells[rng.randint(len(words), size=rows)] for _ in range(8)], ",")


def blocks(
    make: Callable[[RandomState, int], bytes], rows: int, seed: int = 1, width: int = 1
) -> Iterator[bytes]:
    rng = RandomState(seed)
    step = min(BLOCK_ROWS, BLOCK_CELLS // width)
    for start in range(0, rows, step):
        yield make(rng, min(step, rows - start))


def main() -> None:
    shapes: dict[str, Callable[[RandomState, int], bytes]]
    shapes = {"criteo": criteo, "census": census, "decimals": decimals}
    if len(sys.argv) not in (3, 4) or sys.argv[1] not in shapes:
        sys.exit(__doc__)
    sys.stdout.buffer.writelines(blocks(shapes[sys.argv[1]], *map(int, sys.argv[2:])))


if __name__ == "__main__":
    main()
