"""Print a made-up day of click logs as CSV."""

import argparse
import csv
import random
import sys

COUNTRIES = {"us": 40, "de": 15, "in": 14, "br": 10, "jp": 7, "uk": 6, "fr": 4, "es": 4}


def make_row(chance: random.Random) -> dict[str, object]:
    """A third of the queries, or more, are too rare ever to be known."""
    return {
        "clicked": int(chance.random() < 0.1),
        "price": round(chance.lognormvariate(1.1, 0.7), 2) if chance.random() > 0.05 else None,
        "hour": int(chance.triangular(0, 24, 19)),
        "country": chance.choices(list(COUNTRIES), list(COUNTRIES.values()))[0],
        "item": f"item{int(chance.paretovariate(0.3)) % 2000}",
        "query": f"query{int(chance.paretovariate(0.15))}",
        "user": f"user{chance.randrange(100_000)}",
    }


def with_faults(row: dict[str, object], chance: random.Random) -> dict[str, object]:
    price = row["price"]
    return row | {
        "price": round(price * 1000) if isinstance(price, float) else None,
        "country": "fr",
        "item": f"new{chance.randrange(500)}" if chance.random() < 0.3 else row["item"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("day", type=int, help="the seed")
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument(
        "--faulty", action="store_true", help="prices times 1,000, one country, 30%% new items"
    )
    options = parser.parse_args()
    chance = random.Random(options.day)
    writer = csv.DictWriter(sys.stdout, list(make_row(chance)), lineterminator="\n")
    writer.writeheader()
    for _ in range(options.rows):
        row = make_row(chance)
        writer.writerow(with_faults(row, chance) if options.faulty else row)


if __name__ == "__main__":
    main()
