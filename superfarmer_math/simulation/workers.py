"""Shares games out among processes, since Python's threads cannot run them side by side.

The processes are forked, so they inherit the players, and lambdas and notebook functions need no
pickling. Forking is dependable on Linux only; elsewhere the calling process plays every game.
"""

import contextlib
import multiprocessing
import signal
import sys
import warnings
from collections.abc import Callable, Generator, Sequence
from multiprocessing.connection import Connection

from superfarmer_math.simulation.referee import Scores


def shared_out(
    play: Callable[[range], Scores], batches: Sequence[range], workers: int
) -> Generator[Scores, None, None]:
    """The scores of each batch, in order."""
    workers = min(workers, len(batches))
    if workers == 1 or sys.platform != "linux" or multiprocessing.current_process().daemon:
        yield from map(play, batches)
        return
    # A trial game compiles the players' kernels here, once, where Ctrl-C can reach it. Any error
    # is left for the real games to raise.
    with contextlib.suppress(Exception):
        play(batches[0][:1])
    context = multiprocessing.get_context("fork")
    children, pipes = [], []
    try:
        for worker in range(workers):
            receiver, sender = context.Pipe(duplex=False)
            pipes.append(receiver)
            share = batches[worker::workers]
            child = context.Process(target=_work, args=(play, share, sender, pipes), daemon=True)
            with sender, warnings.catch_warnings():
                # Python warns of any other thread, such as the status line's; none is used there.
                warnings.simplefilter("ignore", DeprecationWarning)
                child.start()
            children.append(child)
        for number, games in enumerate(batches):
            try:
                yield pipes[number % workers].recv()
            except EOFError:
                # That worker has stopped. Playing its games here raises its error, with a whole
                # traceback, and at the same game as for any other number of workers.
                yield play(games)
    finally:
        for child in children:
            child.kill()
            child.join()
        for pipe in pipes:
            pipe.close()


def _work(
    play: Callable[[range], Scores],
    batches: Sequence[range],
    sender: Connection,
    pipes: list[Connection],
) -> None:
    for pipe in pipes:
        pipe.close()  # So that sending fails, and the worker ends, if the parent is gone.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    for games in batches:
        try:
            sender.send(play(games))
        except Exception:
            return
