"""Getting work to the executors, and their failures back."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pyspark import Accumulator, AccumulatorParam, Broadcast, SparkContext, TaskContext

from featcol import _core
from featcol._errors import BadRow

Task = Callable[[Iterator[Any]], Iterator[Any]]


def task_of(work: Broadcast, method: str, *arguments: Any) -> Task:
    """Calls a method of the broadcast object with a partition's items.

    Spark sends a nested function by value. So this one runs under any version of the package, and
    checks that before it unpickles the object.
    """
    version = _core.VERSION

    def task(items: Iterator[Any]) -> Iterator[Any]:
        from featcol import Error, __version__

        if __version__ != version:
            raise Error(f"an executor has featcol {__version__}, but the driver has {version}")
        return getattr(work.value, method)(items, *arguments)

    return task


def partition() -> int:
    return TaskContext.get().partitionId()


def cpus() -> int:
    return TaskContext.get().cpus()


def in_partition(bad: BadRow) -> BadRow:
    place = f"partition {partition()}"
    return bad if bad.row is None else BadRow(f"{place}: {bad}", bad.row, bad.code, place)


@contextmanager
def alarm_of(context: SparkContext) -> Iterator[Accumulator]:
    """A task adds an exception to it, which cancels the block's jobs and is raised in their place.

    One that the task raised would be retried in vain, and then arrive as the text of a JVM trace.
    """
    tag = f"featcol-{uuid.uuid4()}"

    class FirstFailure(AccumulatorParam):  # type: ignore[misc]
        def zero(self, value: Exception | None) -> None:
            return None

        def addInPlace(self, first: Exception | None, added: Exception | None) -> Exception | None:
            if added and not first and TaskContext.get() is None:
                SparkContext.getOrCreate().cancelJobsWithTag(tag)
            return first or added

    alarm = context.accumulator(None, FirstFailure())
    context.addJobTag(tag)
    try:
        yield alarm
    finally:
        context.removeJobTag(tag)
        if alarm.value:
            raise alarm.value from None
