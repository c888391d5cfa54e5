"""How kernels are compiled and run: cached where possible, in threads that Ctrl-C can leave."""

import os
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from superfarmer_math.game.words import whole_number

Function = TypeVar("Function", bound=Callable[..., Any])
Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

MAX_THREADS = 256
_POLL_SECONDS = 0.1


def kernel(function: Function) -> Function:
    """`function` in machine code. No fastmath: infinities and the error bound rely on IEEE."""
    import numba

    try:
        compiled = numba.njit(nogil=True, error_model="numpy", cache=True)(function)
    except RuntimeError:  # No folder is writable, so every process compiles for itself.
        compiled = numba.njit(nogil=True, error_model="numpy")(function)
    return cast(Function, compiled)


def thread_count(threads: int | None) -> int:
    """`threads` once checked, or the number of cores that this process may use."""
    if threads is not None:
        return whole_number(threads, "The number of threads", 1, MAX_THREADS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_THREADS)


def run_chunks(
    function: Callable[[Chunk], Result], chunks: Sequence[Chunk], threads: int
) -> list[Result]:
    """`function` of each chunk, in order.

    The caller only waits, so Ctrl-C reaches it even while a kernel compiles. The threads are made
    anew for each call, because a pool would not survive a fork.
    """
    results: dict[int, Result] = {}
    failures: list[BaseException] = []
    waiting, abandoned = iter(range(len(chunks))), threading.Event()

    def work() -> None:
        try:
            for index in waiting:
                if abandoned.is_set():
                    return
                results[index] = function(chunks[index])
        except BaseException as error:
            failures.append(error)
            abandoned.set()

    workers = [threading.Thread(target=work, daemon=True) for _ in chunks[:threads]]
    try:
        for worker in workers:
            worker.start()
        for worker in workers:
            while worker.is_alive():
                worker.join(_POLL_SECONDS)
    finally:
        abandoned.set()
    if failures:
        raise failures[0]
    return [results[index] for index in range(len(chunks))]


def run_one(function: Callable[[], Result]) -> Result:
    """One long call that Ctrl-C need not wait for."""
    return run_chunks(lambda _: function(), [None], 1)[0]
