"""The names for two to six players at one stock, beside `Table`, `simulate` and `match`."""

from superfarmer_math.expert.player import Expert
from superfarmer_math.multiplayer.player import Player
from superfarmer_math.multiplayer.record import Correction, Move, Offer, Refusal
from superfarmer_math.multiplayer.solved_players import Monopolist, Trader
from superfarmer_math.multiplayer.table_model import TableModel, batched

__all__ = [
    "Correction",
    "Expert",
    "Monopolist",
    "Move",
    "Offer",
    "Player",
    "Refusal",
    "TableModel",
    "Trader",
    "batched",
]
