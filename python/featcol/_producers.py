"""What particular libraries need in order to be read rightly, and in flat memory."""

import errno
import importlib.util
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from featcol._errors import BadRow

# A prime, so that a query's rows are seldom a multiple of it.
DUCKDB_BATCH_ROWS = 65521


def batches_of(source: Any, reads: Callable[[str], bool]) -> Iterable[Any] | None:
    """None unless the source is a lazy table of Polars, pyarrow or DuckDB."""
    if hasattr(type(source), "collect_batches"):
        return source.collect_batches()
    if hasattr(type(source), "get_fragments"):
        return batches_of_dataset(source, reads)
    if hasattr(type(source), "projected_schema"):  # a Scanner, whose options are its user's
        return source.to_batches()
    if hasattr(type(source), "fetch_arrow_reader") and importlib.util.find_spec("pyarrow"):
        return batches_of_relation(source)
    return None


def batches_of_dataset(dataset: Any, reads: Callable[[str], bool]) -> Iterator[Any]:
    """By default, pyarrow reads ahead without bound."""
    import pyarrow.dataset

    options = {"batch_readahead": 0, "fragment_readahead": 0, "use_threads": False}
    own = getattr(getattr(dataset, "format", None), "default_fragment_scan_options", None)
    parquet = pyarrow.dataset.ParquetFragmentScanOptions
    if isinstance(own, parquet) and own.equals(parquet()):
        options["fragment_scan_options"] = parquet(pre_buffer=False)
    columns = list(filter(reads, dataset.schema.names))
    yield dataset.schema.empty_table()
    yield from dataset.to_batches(columns=columns or None, **options)


def batches_of_relation(relation: Any) -> Iterator[Any]:
    """A relation's own capsule holds the whole result. Its reader streams, but ends without a word
    once its connection runs another query. So an end after a full batch is checked."""
    make_reader = getattr(relation, "to_arrow_reader", None) or relation.fetch_arrow_reader
    reader = make_reader(DUCKDB_BATCH_ROWS)
    yield reader.schema.empty_table()
    rows = 0
    for batch in reader:
        rows += batch.num_rows
        yield batch
    if rows % DUCKDB_BATCH_ROWS == 0 and len(relation) != rows:
        raise OSError(
            errno.ECONNABORTED,
            f"DuckDB's stream ended after {rows:,} rows, since its connection ran another query; "
            "give the source one of its own, such as connection.cursor().sql(...)",
        )


def refuse_objects(source: Any, reads: Callable[[str], bool]) -> None:
    """Polars gives Arrow the addresses of such a column's objects, as if they were bytes."""
    for name, kind in source.schema.items() if hasattr(type(source), "collect_schema") else ():
        if str(kind) == "Object" and reads(name):
            raise BadRow(f"the column {name!r} holds Python's objects; cast it, or give its list")
