"""Batches for PyTorch's DataLoader, and ids laid out for TorchRec."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from featcol._errors import Error
from featcol._features import Features, names_in
from featcol._rows import offsets_of
from featcol._sources import is_one_shot

__all__ = ["IterableDataset", "Jagged", "key_major"]

JAGGED = "jagged"


class Jagged(NamedTuple):
    """The arguments of TorchRec's KeyedJaggedTensor: all rows of the first key, then the next's."""

    keys: list[str]
    values: torch.Tensor
    lengths: torch.Tensor
    weights: torch.Tensor | None


def id_lists(
    features: Features, batch: Mapping[str, Any], output: str
) -> Iterator[tuple[str, NDArray[Any], NDArray[Any], NDArray[Any] | None]]:
    """Each of the output's columns, with its ids, its rows' lengths and its weights."""
    described = features._outputs.get(output, {"type": None})
    if described["type"] not in ("ids", "ragged"):
        raise Error(f"the spec has no ids or ragged output {output!r}")
    names = [column["name"] for column in described["columns"]]
    if described["type"] == "ids":
        for name, ids in zip(names, np.asarray(batch[output]).reshape(-1, len(names)).T):
            yield name, ids[ids >= 0], ids >= 0, None
        return
    ids = np.asarray(batch[f"{output}.values"])
    weights = batch.get(f"{output}.weights")
    lengths = np.diff(np.concatenate([[0], (ids >= 0).cumsum()])[offsets_of(batch, output)])
    yield (
        names[0],
        ids[ids >= 0],
        lengths,
        None if weights is None else np.asarray(weights)[ids >= 0],
    )


def key_major(features: Features, batch: Mapping[str, Any], outputs: str | Iterable[str]) -> Jagged:
    """The ids of some `ids` and `ragged` outputs, with a key for each column.

    A negative id, such as an unknown word's, is left out. If any column has weights, the others'
    are 1.
    """
    lists = [each for output in names_in(outputs) for each in id_lists(features, batch, output)]
    keys, values, lengths, weights = zip(*lists)
    all_weights = None
    if any(each is not None for each in weights):
        filled = [np.ones(len(ids)) if own is None else own for ids, own in zip(values, weights)]
        all_weights = torch.from_numpy(np.concatenate(filled).astype(np.float32))
    return Jagged(
        list(keys),
        torch.from_numpy(np.concatenate(values).astype(np.int64)),
        torch.from_numpy(np.concatenate(lengths).astype(np.int32)),
        all_weights,
    )


def distributed_shard() -> tuple[int, int] | None:
    is_on = torch.distributed.is_available() and torch.distributed.is_initialized()
    return (torch.distributed.get_rank(), torch.distributed.get_world_size()) if is_on else None


class IterableDataset(torch.utils.data.IterableDataset):  # type: ignore[misc]
    """A source's batches as dicts of tensors, for `DataLoader(dataset, batch_size=None)`.

    Each row goes to one worker of one rank. `shard=(rank, world_size)` is by default that of
    torch.distributed. `jagged` names outputs for `key_major`, whose result each batch then has as
    "jagged". The other options are those of `Features.batches`. With `shuffle`, each pass has a new
    order; call `set_epoch` before each if the loader starts its workers anew.
    """

    def __init__(
        self,
        features: Features,
        source: Any,
        batch_size: int,
        *,
        shard: tuple[int, int] | None = None,
        jagged: str | Iterable[str] | None = None,
        **options: Any,
    ) -> None:
        super().__init__()
        self.features, self.source, self.batch_size = features, source, batch_size
        self.shard, self.options = shard, options
        self.has_begun = False
        self.epoch = 0
        if shard and not 0 <= shard[0] < shard[1]:
            raise Error(f"shard must be (rank, world_size) with a rank below the size, not {shard}")
        self.jagged = None if jagged is None else names_in(jagged)
        if self.jagged and JAGGED in features._outputs:
            raise Error(f"the spec has an output {JAGGED!r}; rename it, or call key_major yourself")

    def __getstate__(self) -> dict[str, Any]:
        """A worker that is spawned is no member of the process group, so it is told the rank."""
        return self.__dict__ | {"shard": self.shard or distributed_shard()}

    def set_epoch(self, epoch: int) -> None:
        """Numbers the next pass. The number is added to `shuffle_seed`."""
        self.epoch = epoch

    def _own_options(self) -> dict[str, Any]:
        """Those of this worker on this rank."""
        rank, ranks = self.shard or distributed_shard() or (0, 1)
        worker = torch.utils.data.get_worker_info()
        number, workers = (worker.id, worker.num_workers) if worker else (0, 1)
        if is_one_shot(self.source) and (worker or self.has_begun):
            raise Error(
                "a stream can be read only once, and by one process; give a function that makes it"
            )
        self.has_begun = True
        options: dict[str, Any] = {"quiet": worker is not None or rank > 0}
        if workers > 1:
            options["threads"] = max(len(os.sched_getaffinity(0)) // workers, 1)
        options |= self.options
        if options.get("shuffle"):
            options["shuffle_seed"] = (options.get("shuffle_seed") or 0) + self.epoch
        self.epoch += 1
        if options.get("limit") is not None:
            options["limit"] = (options["limit"] + number) // workers
        if ranks * workers > 1:
            options["shard"] = rank * workers + number, ranks * workers
            if options.get("rejects") is not None:
                options["rejects"] = f"{os.fspath(options['rejects'])}.{options['shard'][0]}"
        return options

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for batch in self.features.batches(self.source, self.batch_size, **self._own_options()):
            tensors: dict[str, Any] = {
                name: array.tolist() if array.dtype == object else torch.from_numpy(array)
                for name, array in batch.items()
            }
            if self.jagged:
                tensors[JAGGED] = key_major(self.features, batch, self.jagged)
            yield tensors
