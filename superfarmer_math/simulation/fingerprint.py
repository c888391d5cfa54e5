"""A 31-bit hash of the choices made in a game, by which a replay is known to be the same game.

It is the sum of weight(turn, seat) * code(choice), modulo a prime. Being a sum, it can be kept
for many games at once.
"""

import functools
import zlib

from superfarmer_math.game.pieces import MAX_SEATS
from superfarmer_math.multiplayer.live_game import LiveGame

PRIME = 2**31 - 1


@functools.lru_cache(maxsize=4096)
def code(choice: object) -> int:
    """Of an exchange, a joker, or anything else whose `repr` tells all. None has the code 0."""
    return 0 if choice is None else zlib.crc32(repr(choice).encode()) % PRIME


@functools.lru_cache(maxsize=4096)
def weight(turn: int, seat: int) -> int:
    return pow(48271, turn * MAX_SEATS + seat, PRIME)


def fingerprint(game: LiveGame) -> int:
    total = 0
    for turn, seat, _, refused, exchange, partner, _, joker, _, _, _, _ in game.record:
        if exchange or joker or refused:
            offers = None if partner is None and not refused else (partner, refused)
            total += weight(turn, seat) * (code(exchange) + code(joker) + code(offers))
    return total % PRIME
