"""Shares the rows of one step among the threads."""

from collections.abc import Callable

from superfarmer_math.support.threads import run_chunks

CHUNK = 2048
"""Rows for one call of a kernel: a few milliseconds, so threads share the work evenly."""


def share(
    work: Callable[[slice], None], count: int, chunk: int, threads: int, kernel: object = None
) -> None:
    """`work` on all of `range(count)`. One chunk needs no thread, once its `kernel` is compiled."""
    parts = [slice(first, min(first + chunk, count)) for first in range(0, count, chunk)]
    if len(parts) == 1 and getattr(kernel, "overloads", None):
        work(parts[0])
    else:
        run_chunks(work, parts, threads)
