"""featcol.torch in the real PyTorch."""

import json

import featcol as package
import numpy as np
import pandas as pd
import pytest
import torch
from featcol.torch import IterableDataset, key_major
from torch.utils.data import DataLoader

ROWS = 3000
SPEC = {
    "version": 1,
    "fields": {"tags": {"separator": "|"}, "weights": {"separator": "|"}},
    "columns": {
        "{row,liked}": {"type": "numeric"},
        "{user,item}": {"type": "identity", "num_buckets": 20},
        "tags": {"type": "vocabulary", "vocabulary_list": ["a", "b", "c"]},
        "weighted": {"type": "weighted", "column": "tags", "weight_key": "weights"},
    },
    "outputs": {
        "row": {"type": "dense", "columns": ["row"], "dtype": "int64", "shape": []},
        "label": {"type": "dense", "columns": ["liked"], "shape": []},
        "ids": {"type": "ids", "columns": ["user", "item"], "pad_value": -1, "dtype": "int32"},
        "tags": {"type": "ragged", "columns": ["tags"]},
        "weighted": {"type": "ragged", "columns": ["weighted"], "layout": "coo"},
    },
}
ONLY = ["row", "label", "ids", "tags"]


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"row": range(ROWS), "user": rng.integers(0, 20, ROWS)})
    frame["item"], frame["tags"] = (
        rng.integers(0, 20, ROWS),
        rng.choice(["a|b", "c", "", "z|c"], ROWS),
    )
    return frame.assign(liked=((frame.item < 10) & frame.tags.str.contains("c")).astype(int))


@pytest.fixture
def path(frame, tmp_path):
    frame.to_csv(tmp_path / "rows.csv", index=False)
    return tmp_path / "rows.csv"


def rows_of(dataset, **options):
    return [
        row
        for batch in DataLoader(dataset, batch_size=None, **options)
        for row in batch["row"].tolist()
    ]


def test_key_major_has_all_rows_of_one_key_and_then_the_next():
    features = package.load(SPEC)
    request = {"user": [1, None, 3], "item": 9, "tags": [["a", "z", "c"], [], ["b"]]}
    batch = features.transform(
        request | {"weights": [[2, 3, 4], [], [5]]}, ["ids", "tags", "weighted"]
    )
    jagged = key_major(features, batch, ["ids", "tags"])
    assert (jagged.keys, jagged.weights) == (["user", "item", "tags"], None)
    assert jagged.values.tolist() == [1, 3, 9, 9, 9, 0, 2, 1]
    assert jagged.lengths.tolist() == [1, 0, 1, 1, 1, 1, 2, 0, 1]
    assert (jagged.values.dtype, jagged.lengths.dtype) == (torch.int64, torch.int32)
    jagged = key_major(features, batch, ["weighted", "ids"])
    assert jagged.lengths[:3].tolist() == [2, 0, 1]
    assert jagged.weights.tolist() == [2, 4, 5, 1, 1, 1, 1, 1]
    with pytest.raises(package.Error, match="no ids or ragged output 'row'"):
        key_major(features, batch, "row")


@pytest.mark.parametrize("context", [None, "fork", "spawn"])
@pytest.mark.parametrize("as_file", [True, False])
def test_workers_and_ranks_have_each_row_once(frame, path, as_file, context):
    features, source = package.load(SPEC), path if as_file else frame
    options = {"num_workers": 2, "multiprocessing_context": context} if context else {}
    ranks = [
        rows_of(IterableDataset(features, source, 256, shard=(rank, 2), only=ONLY), **options)
        for rank in range(2)
    ]
    assert min(map(len, ranks)) > ROWS * 0.4 and sorted(ranks[0] + ranks[1]) == list(range(ROWS))


def read_as_rank(rank, folder):
    dataset = IterableDataset(package.load(SPEC), folder / "rows.csv", 256, only=ONLY)
    torch.distributed.init_process_group("gloo", f"file://{folder}/group", rank=rank, world_size=2)
    rows = rows_of(dataset, num_workers=rank, multiprocessing_context="spawn" if rank else None)
    (folder / f"{rank}.json").write_text(json.dumps(rows))
    torch.distributed.destroy_process_group()


def test_the_rank_is_that_of_torch_distributed(path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torch.multiprocessing.spawn(read_as_rank, (path.parent,), nprocs=2)
    ranks = [json.loads((path.parent / f"{rank}.json").read_text()) for rank in range(2)]
    assert ranks[0] and ranks[0] + ranks[1] == list(range(ROWS))


def test_a_model_trains_and_is_served(path):
    torch.manual_seed(0)
    features = package.load(SPEC)
    bags = torch.nn.ModuleList(torch.nn.EmbeddingBag(size, 1, mode="sum") for size in (20, 20, 3))
    optimizer = torch.optim.Adam(bags.parameters(), lr=0.2)

    def scores(jagged):
        lengths = jagged.lengths.reshape(len(jagged.keys), -1).long()
        values = jagged.values.split(lengths.sum(1).tolist())
        return sum(
            bag(ids, each.cumsum(0) - each)[:, 0] for bag, ids, each in zip(bags, values, lengths)
        )

    dataset = IterableDataset(
        features, path, 100, only=ONLY, jagged=["ids", "tags"], passthrough="tags"
    )
    for _ in range(6):
        for batch in DataLoader(dataset, batch_size=None):
            loss = torch.nn.functional.binary_cross_entropy_with_logits(
                scores(batch["jagged"]), batch["label"]
            )
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    assert loss < 0.1 and isinstance(batch["passthrough.tags"][0], str)
    request = features.transform({"user": 7, "item": [3, 15], "tags": ["c"]}, ["ids", "tags"])
    assert (scores(key_major(features, request, ["ids", "tags"])) > 0).tolist() == [True, False]


def test_a_stream_is_refused_where_it_would_lose_rows(frame):
    dataset = IterableDataset(package.load(SPEC), iter([frame]), 256, only=ONLY)
    with pytest.raises(package.Error, match="give a function"):
        rows_of(dataset, num_workers=2)
    assert len(rows_of(dataset)) == ROWS
    with pytest.raises(package.Error, match="give a function"):
        rows_of(dataset)


def test_workers_divide_the_limit_and_keep_their_rejects_apart(frame, tmp_path):
    features = package.load(SPEC)
    assert len(rows_of(IterableDataset(features, frame, 2, only=ONLY, limit=3), num_workers=2)) == 3
    frame.loc[[5, ROWS - 5], "user"] = 99
    options = {"only": ONLY, "on_error": "skip", "rejects": tmp_path / "bad"}
    rows_of(IterableDataset(features, frame, 256, **options), num_workers=2)
    assert [json.loads((tmp_path / f"bad.{i}").read_text())["row"] for i in (0, 1)] == [5, ROWS - 5]


def test_each_shuffled_pass_has_a_new_order(path):
    dataset = IterableDataset(package.load(SPEC), path, 100, only=["row"], shuffle=True)
    first, second = rows_of(dataset), rows_of(dataset)
    assert first != second and sorted(first) == sorted(second) == list(range(ROWS))
    dataset.set_epoch(1)
    assert rows_of(dataset, num_workers=1) == second
