"""Picks the quicker of the two ways to play, and shares the games out among workers.

Compiled players play in threads. Others need processes, which are forked: they inherit the players,
so lambdas and notebook functions need no pickling. Forking is dependable on Linux only; elsewhere
the calling process plays every game.
"""

import contextlib
import functools
import multiprocessing
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Sequence
from multiprocessing.connection import Connection

import numpy as np

from superfarmer_math.multiplayer.table_model import BatchedPlayer
from superfarmer_math.simulation.referee import SCORE_COLUMNS, Scores, Setup, played
from superfarmer_math.simulation.vectorised import VectorisedGames, fits_arrays
from superfarmer_math.support.progress import report
from superfarmer_math.support.threads import run_chunks, thread_count

FEWEST_ON_ARRAYS = 200
_PLAIN_BATCH, _ASKING_BATCH, _SOLVED_BATCH = 50, 2_500, 12_500
_MOST_THREADS = 4
"""By default. Part of each step holds Python's lock, so more threads would only take memory."""


def scores_of(setup: Setup, games: int, workers: int | None) -> Scores:
    """The scores of so many games. They do not depend on the way or on the workers."""
    policies = [seat.policy for seat in setup.seats]
    has_batched = any(isinstance(policy, BatchedPlayer) for policy in policies)
    on_arrays = (games >= FEWEST_ON_ARRAYS or has_batched) and fits_arrays(setup)
    scores = np.empty((games, SCORE_COLUMNS), np.int32)
    # Threads only help where the choosing is compiled, and so lets go of Python's lock.
    if on_arrays and all(policy.is_compiled for policy in policies):
        _in_threads(setup, scores, workers or min(thread_count(None), _MOST_THREADS))
    elif on_arrays:
        _in_processes(functools.partial(_on_arrays, setup), _ASKING_BATCH, scores, workers or 1)
    else:
        _in_processes(functools.partial(played, setup), _PLAIN_BATCH, scores, workers or 1)
    return scores


def _on_arrays(setup: Setup, games: range, stop: threading.Event | None = None) -> Scores:
    vectorised = VectorisedGames(setup, games)
    for _ in vectorised.turns():
        if stop is not None and stop.is_set():
            break
    return vectorised.scores


def _in_threads(setup: Setup, scores: Scores, threads: int) -> None:
    stop, done = threading.Event(), []

    def play(games: range) -> None:
        scores[games.start : games.stop] = _on_arrays(setup, games, stop)
        done.append(len(games))
        report(f"{sum(done):,} of {len(scores):,} games")

    # A batch's last few games take many steps, so a long run has larger batches.
    size = _SOLVED_BATCH * (2 if len(scores) >= 4 * threads * _SOLVED_BATCH else 1)
    try:
        run_chunks(play, _batches(len(scores), size), threads)
    finally:
        stop.set()


def _in_processes(play: Callable[[range], Scores], size: int, scores: Scores, workers: int) -> None:
    batches = _batches(len(scores), size)
    with contextlib.closing(_shared_out(play, batches, workers)) as results:
        for games, rows in zip(batches, results, strict=True):
            scores[games.start : games.stop] = rows
            report(f"{games.stop:,} of {len(scores):,} games")


def _batches(games: int, size: int) -> list[range]:
    return [range(games)[first : first + size] for first in range(0, games, size)]


def _shared_out(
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
