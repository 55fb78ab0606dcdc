"""The model, and what a server does with it. It reads a request in JSON, and ranks its films.

usage: ranker.py FOLDER < REQUEST
"""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import featcol
import torch
from torch import nn

INPUTS = ["movie", "history", "user", "genres", "encodings"]
DIMENSION = 32


class Ranker(nn.Module):  # type: ignore[misc]
    """The product of a user's vector and a film's, plus a term for the encodings."""

    def __init__(self, features: featcol.Features) -> None:
        super().__init__()
        described = features.describe()
        films = described["columns"]["movie"]["num_ids"]
        width = {name: output["width"] for name, output in described["outputs"].items()}
        self.movie = nn.Embedding(films, DIMENSION)
        self.history = nn.EmbeddingBag(films, DIMENSION, padding_idx=0)
        self.user = nn.Linear(width["user"], DIMENSION)
        self.genres = nn.Linear(width["genres"], DIMENSION)
        self.encodings = nn.Linear(width["encodings"], 1)
        for table in (self.movie, self.history):
            nn.init.normal_(table.weight, std=0.05)

    def forward(self, batch: Mapping[str, Any]) -> torch.Tensor:
        movie, history, user, genres, encodings = (torch.as_tensor(batch[name]) for name in INPUTS)
        taste = self.history(history) + self.user(user.float())
        film = self.movie(movie) + self.genres(genres.float())
        return (taste * film).sum(1) + self.encodings(encodings)[:, 0]


def load(folder: Path) -> tuple[featcol.Features, Ranker]:
    features = featcol.load(folder / "fitted")
    model = Ranker(features).requires_grad_(False)
    model.load_state_dict(torch.load(folder / "ranker.pt"))
    return features, model


def main(folder: Path) -> None:
    features, model = load(folder)
    request = json.load(sys.stdin)
    scores = model(features.transform(request, only=INPUTS))
    for score, movie_id in sorted(zip(scores.tolist(), request["movie_id"]), reverse=True):
        print(movie_id, score)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
