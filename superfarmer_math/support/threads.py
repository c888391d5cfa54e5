"""Work that runs side by side: in threads, or on any `concurrent.futures.Executor`.

Long compiled calls run in threads, so that they share the cores and Ctrl-C need not wait. Whatever
holds a lock or a thread here is safe across a fork.
"""

from __future__ import annotations

import atexit
import concurrent.futures
import contextlib
import contextvars
import functools
import os
import pickle
import queue
import threading
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future
from typing import Any, Generic, TypeVar

from superfarmer_math.support.display import short_repr
from superfarmer_math.support.errors import BadInput, SuperfarmerError, whole_number

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 256
_POLL_SECONDS = 0.1

_share: contextvars.ContextVar[int | None] = contextvars.ContextVar("threads", default=None)


def thread_count(threads: int | None) -> int:
    """`threads` once checked, or the number of cores that this process may use."""
    if threads is not None:
        return whole_number(threads, "The number of threads", 1, MAX_THREADS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _share.get() or min(cores or 1, MAX_THREADS)


@contextlib.contextmanager
def by_default(threads: int | None) -> Iterator[None]:
    """In the block, a call that is not told how many threads to use takes these."""
    token = _share.set(threads or _share.get())
    try:
        yield
    finally:
        _share.reset(token)


def run_chunks(
    function: Callable[[Item], Result], chunks: Sequence[Item], threads: int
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

    workers = [_thread(work) for _ in chunks[:threads]]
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


def _thread(work: Callable[[], None]) -> threading.Thread:
    """It has the caller's context, and so reports to the caller's status line."""
    return threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True)


class ProcessLock:
    """A lock that is free in a forked child or a copy, where no thread is left to release it."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.Lock] = {}

    def here(self) -> threading.Lock:
        """The lock of this process."""
        return self._locks.setdefault(os.getpid(), threading.Lock())

    def __reduce__(self) -> tuple[object, ...]:
        return ProcessLock, ()


class cached_property(functools.cached_property[Result]):
    """That of `functools`, without the lock of Python 3.11, which a forked child can find held."""

    def __init__(self, function: Callable[[Any], Result]) -> None:
        super().__init__(function)
        self.lock = contextlib.nullcontext()


class Held(Generic[Result]):
    """The result of one long call, which its own thread keeps until `release`.

    scipy frees an LU factorisation only in the thread that made it.
    """

    def __init__(self, function: Callable[[], Result]) -> None:
        self._results: list[Result] = []
        self._failures: list[BaseException] = []
        self._ready, self._released = threading.Event(), threading.Event()
        self._thread = _thread(lambda: self._hold(function))
        atexit.register(self.release)
        self._thread.start()

    def result(self) -> Result:
        """Wait for the call, and give its result or raise its error."""
        while not self._ready.wait(_POLL_SECONDS):
            pass
        if self._failures:
            raise self._failures[0]
        return self._results[0]

    def release(self) -> None:
        """Let the thread drop the result and end."""
        atexit.unregister(self.release)
        self._released.set()
        if self._ready.is_set():
            self._thread.join()  # scipy spoils the exit code if Python ends while one is held.

    def _hold(self, function: Callable[[], Result]) -> None:
        try:
            self._results.append(function())
        except BaseException as error:
            self._failures.append(error)
        self._ready.set()
        self._released.wait()
        self._results.clear()


def check_executor(executor: object, function: object, parts: str) -> None:
    """Refuses now what would make every call of `function` fail. Users wrote its `parts`."""
    if executor is not None and not isinstance(executor, Executor):
        raise BadInput(
            "executor must be a concurrent.futures.Executor, such as ProcessPoolExecutor() or "
            f"a Dask client's get_executor(), not {short_repr(executor)}."
        )
    if isinstance(executor, concurrent.futures.ProcessPoolExecutor):
        try:
            pickle.dumps(function)
        except Exception as error:
            raise BadInput(
                f"A process pool cannot pickle a lambda or a local function. Define {parts} "
                f"with def, at the top of a module. ({cause_of(error)})"
            ) from None


def cause_of(error: Exception) -> str:
    """Why a call failed, in a line. Only the library's own messages are clear without a type."""
    ours = isinstance(error, SuperfarmerError)
    return str(error) if ours else f"{type(error).__name__}: {error}"


def outcomes(
    function: Callable[..., Result],
    calls: Iterable[Sequence[Any]],
    executor: Executor | None,
    stays_here: Callable[..., bool],
) -> Generator[tuple[int, Result | Exception], None, None]:
    """Each call's place with its result or its error, once ready. Closing cancels the rest.

    A call is the arguments for `function`, and for `stays_here`, which keeps it off the executor.
    """
    sent: dict[Future[Result], int] = {}
    # `as_completed` would wait for ever for a future that a shutdown has cancelled.
    ended: queue.SimpleQueue[Future[Result]] = queue.SimpleQueue()
    try:
        for place, call in enumerate(calls):
            try:
                if executor is None or stays_here(*call):
                    yield place, function(*call)
                else:
                    future = executor.submit(functools.partial(_run, function, call, uuid.uuid4()))
                    sent[future] = place
                    future.add_done_callback(ended.put)
            except Exception as error:
                yield place, error
        for _ in sent:
            future = ended.get()
            try:
                yield sent[future], future.result()
            except CancelledError:
                yield sent[future], CancelledError("the executor was shut down, or dropped it")
            except Exception as error:
                yield sent[future], error
    finally:
        for future in sent:  # After Ctrl-C, the executor should not work through them all.
            future.cancel()


def _run(function: Callable[..., Result], call: Sequence[Any], ticket: uuid.UUID) -> Result:
    """The ticket makes each task unlike any other: Dask runs those that look alike only once."""
    return function(*call)
