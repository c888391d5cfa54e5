"""Runs one function on many items, here or on any `concurrent.futures.Executor`."""

import functools
import queue
import uuid
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Executor, Future
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def outcomes(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    executor: Executor | None,
    stays_here: Callable[[Item], bool] = lambda item: False,
) -> Generator[tuple[int, Result | Exception], None, None]:
    """Each item's place with its result or its error, once ready. Closing cancels the rest."""
    sent: dict[Future[Result], int] = {}
    # `as_completed` would wait for ever for a future that a shutdown has cancelled.
    ended: queue.SimpleQueue[Future[Result]] = queue.SimpleQueue()
    try:
        for place, item in enumerate(items):
            try:
                if executor is None or stays_here(item):
                    yield place, function(item)
                else:
                    future = executor.submit(functools.partial(_run, function, item, uuid.uuid4()))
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


def _run(function: Callable[[Item], Result], item: Item, ticket: uuid.UUID) -> Result:
    """The ticket makes each task unlike any other: Dask runs those that look alike only once."""
    return function(item)
