"""Train a ranker on MovieLens 1M's ratings of 2000, and test it on the later ones.

usage: train.py ML_1M_FOLDER OUTPUT_FOLDER
"""

import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import duckdb
import featcol
import pyarrow as pa
import torch
from featcol.torch import IterableDataset
from ranker import Ranker

HERE = Path(__file__).resolve().parent
SPEC = HERE.parents[1] / "specs/movielens_ranker.json"
TRAIN = 'timestamp < time("2001-01-01")'
TEST = 'timestamp >= time("2001-01-01")'
EPOCHS = 3

Batch = Mapping[str, torch.Tensor]


def examples(data: Path, negatives: int, one_in: int) -> pa.Table:
    parameters = {"folder": str(data), "negatives": negatives, "one_in": one_in}
    return duckdb.execute((HERE / "examples.sql").read_text(), parameters).to_arrow_table()


def train(model: Ranker, batches: Iterable[Batch]) -> None:
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(EPOCHS):
        for batch in batches:
            loss = torch.nn.functional.binary_cross_entropy_with_logits(
                model(batch), batch["label"]
            )
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()


def popularity(features: featcol.Features, rows: pa.Table) -> Callable[[Batch], torch.Tensor]:
    """The baseline: a film's score is its number of ratings in the training period."""
    counts = torch.zeros(features.describe()["columns"]["movie"]["num_ids"])
    for batch in IterableDataset(features, rows, 65536, where=TRAIN, only=["movie", "label"]):
        counts.index_add_(0, batch["movie"], batch["label"])
    return lambda batch: counts[batch["movie"]]


def hit_rate(score: Callable[[Batch], torch.Tensor], batches: Iterable[Batch]) -> float:
    """How often the rated film, which begins its slate, is in the top ten. It loses ties."""
    with torch.no_grad():
        pairs = [(score(batch), batch["label"].bool()) for batch in batches]
    scores, is_rated = map(torch.cat, zip(*pairs))
    slate = is_rated.cumsum(0) - 1
    ranks = torch.bincount(slate[scores >= scores[is_rated][slate]])
    return (ranks <= 10).float().mean().item()


def main(data: Path, output: Path) -> None:
    output.mkdir(exist_ok=True)
    rows = examples(data, negatives=4, one_in=1)
    tables = {"user": data / "users.dat", "movie": data / "movies.dat"}
    features = featcol.fit(SPEC, rows, output / "fitted", where=TRAIN, join=tables)
    assert features

    torch.manual_seed(0)
    model = Ranker(features)
    train(model, IterableDataset(features, rows, 1024, where=TRAIN, shuffle=True))
    torch.save(model.state_dict(), output / "ranker.pt")

    slates = IterableDataset(features, examples(data, negatives=99, one_in=20), 65536, where=TEST)
    print(f"hit rate at 10, ranker: {hit_rate(model, slates):.3f}")
    print(f"hit rate at 10, popularity: {hit_rate(popularity(features, rows), slates):.3f}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
