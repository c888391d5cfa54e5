"""Plain solvers of duels, which know the game only through `game/` and `Table`. They are slow.

`NaiveDuel` raises A, what the mover can guarantee, and B, what the other can, from 0. After any
number of sweeps the mover's chance lies between A and 1 - B.
"""

import collections
import contextlib
import functools
import itertools

import numpy as np

from superfarmer_math import Herd, IllegalExchange, Table
from superfarmer_math.game import roll, turn
from superfarmer_math.game.checks import box_for


def all_pairs(rules):
    """Every two herds that the box can hold together."""
    stock, box = (
        each.replace(badger=int(rules.badger)).counts for each in (rules.stock, rules.box)
    )
    splits = [
        [pair for pair in itertools.product(range(most + 1), repeat=2) if sum(pair) <= there]
        for there, most in zip(stock, box, strict=True)
    ]
    return [
        tuple(itertools.starmap(Herd, zip(*pair, strict=True)))
        for pair in itertools.product(*splits)
    ]


@functools.cache
class NaiveDuel:
    """The pairs of herds in which nobody has won, and where each choice and roll leads."""

    def __init__(self, rules):
        self.rules, self.outcomes = rules, roll.outcomes(rules)
        self.pairs = [pair for pair in all_pairs(rules) if not any(map(rules.has_won, pair))]
        self.number = {pair: n for n, pair in enumerate(self.pairs)}
        self.won = len(self.pairs)  # One more position: the player who has just moved has won.
        self.chances = np.array(list(self.outcomes.values())) / sum(self.outcomes.values())
        self.best_play = self.moves(
            lambda mine, theirs: [None, *rules.legal_exchanges(mine, others=theirs)],
            lambda mine, theirs, dice: roll.joker_choices(dice),
        )

    def moves(self, exchanges, jokers):
        """Where each pair's exchanges begin, their list, and (pairs, outcomes, 3) rolls."""
        first, exchanged = [], []
        rolled = np.full((self.won + 1, len(self.outcomes), 3), self.won)
        for n, (mine, theirs) in enumerate(self.pairs):
            box = box_for(self.rules, mine, theirs).counts
            first.append(len(exchanged))
            if turn.begin(self.rules, mine).won:
                exchanged.append(self.won)
                continue
            for exchange in exchanges(mine, theirs):
                step = turn.after_exchange(self.rules, mine, exchange, box)
                exchanged.append(self.won if step.won else self.number[step.herd, theirs])
            for outcome, dice in enumerate(self.outcomes):
                uses = jokers(mine, theirs, dice) if mine.badger else [None]
                steps = (turn.after_roll(self.rules, mine, dice, use, box) for use in uses)
                rolled[n, outcome] = np.resize([self.next_pair(s, theirs) for s in steps], 3)
        return np.array(first, int), np.array(exchanged, int), rolled

    def next_pair(self, step, theirs):
        waiting = theirs.replace(badger=0) if step.herd.badger else theirs
        return self.won if step.won else self.number[waiting, step.herd]

    def turn_back(self, moves, chances, pick, if_mover_wins):
        """One player's chances before a turn, from those after it, if the mover picks so."""
        first, exchanged, rolled = moves
        means = pick.reduce(np.append(chances, if_mover_wins)[rolled], axis=2) @ self.chances
        return pick.reduceat(means[exchanged], first)

    def guarantees(self, own_moves=None, sweeps=3_000):
        """A, B, and whether they have settled. `own_moves` binds the guarantor."""
        own_moves = own_moves or self.best_play
        to_move = waiting = np.zeros(self.won)
        for _ in range(sweeps if self.pairs else 0):
            before = to_move
            waiting = self.turn_back(self.best_play, to_move, np.minimum, 0.0)
            to_move = self.turn_back(own_moves, waiting, np.maximum, 1.0)
            if (to_move - before).max() < 1e-14:
                return to_move, waiting, True
        return to_move, waiting, not self.pairs


def table_at(rules, herds, seat):
    table = Table(2, rules, herds=herds)
    table._game.seat = seat
    return table


def naive_race(rules, players, steady_from=1, turns=30):
    """The two seats' chances and nobody's, and (2, turns + 1) to have won by each turn.

    A player is a function from a table and the turn to rows of a chance, an exchange, and a
    function from a table and two faces to the joker. Every position that can arise is listed.
    """
    outcomes = roll.outcomes(rules)

    def ends(table, turn):
        for chance, wish, joker in players[table.seat](table, turn):
            now = table
            with contextlib.suppress(IllegalExchange):
                now = table.exchange(wish) if wish else table
            if now.winner is not None:
                yield chance, now
                continue
            for dice, ways in outcomes.items():
                use = joker(now, *dice) if now.herd.badger else None
                yield chance * ways / sum(outcomes.values()), now.roll(*dice, joker=use)

    positions = [((rules.start, rules.start), 0, 1)]
    number, edges = {positions[0]: 0}, collections.Counter()
    for n, (herds, seat, now_turn) in enumerate(positions):
        for chance, table in ends(table_at(rules, herds, seat), now_turn):
            after = table.herds, 1 - seat, min(now_turn + seat, steady_from)
            if table.winner is None and after not in number:
                number[after] = len(positions)
                positions.append(after)
            edges[n, number[after] if table.winner is None else table.winner - 2] += chance
    count = len(positions)
    matrix = np.zeros((count, count + 2))
    for edge, chance in edges.items():
        matrix[edge] = chance
    going, winning = matrix[:, :count], matrix[:, count:]
    hopeful = winning.any(axis=1)
    while (more := (going @ hopeful > 0) & ~hopeful).any():
        hopeful |= more
    chances = np.zeros((count, 2))
    among = going[np.ix_(hopeful, hopeful)]
    chances[hopeful] = np.linalg.solve(np.eye(len(among)) - among, winning[hopeful])
    mass, won = np.eye(1, count)[0], np.zeros((turns + 1, 2))
    for ply in range(2 * turns):
        won[ply // 2 + 1] += mass @ winning
        mass = mass @ going
    return [*chances[0], 1 - chances[0].sum()], won.cumsum(axis=0).T
