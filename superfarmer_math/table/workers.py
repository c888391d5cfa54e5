"""Shares plain games out among processes, since Python's threads cannot run them side by side.

The processes are forked, so they inherit the players, and lambdas and notebook functions need no
pickling. Forking is dependable on Linux only; elsewhere the calling process plays every game.
"""

import multiprocessing
import signal
import sys
import warnings
from collections.abc import Generator, Sequence
from multiprocessing.connection import Connection

from superfarmer_math.table.dues import Dues
from superfarmer_math.table.referee import Match, Scores, played


def played_by(
    workers: int, match: Match, batches: Sequence[range]
) -> Generator[Scores, None, None]:
    """The scores of each batch, in order."""
    workers, dues = min(workers, len(batches)), Dues(match.rules)
    if workers == 1 or sys.platform != "linux" or multiprocessing.current_process().daemon:
        yield from (played(match, games, dues) for games in batches)
        return
    context = multiprocessing.get_context("fork")
    children, pipes = [], []
    try:
        for worker in range(workers):
            receiver, sender = context.Pipe(duplex=False)
            pipes.append(receiver)
            share = batches[worker::workers]
            child = context.Process(target=_work, args=(match, share, sender), daemon=True)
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
                yield played(match, games, dues)
    finally:
        for child in children:
            child.kill()
            child.join()
        for pipe in pipes:
            pipe.close()


def _work(match: Match, batches: Sequence[range], sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    parent, dues = multiprocessing.parent_process(), Dues(match.rules)
    for games in batches:
        if parent is None or not parent.is_alive():
            return
        try:
            sender.send(played(match, games, dues))
        except Exception:
            return
