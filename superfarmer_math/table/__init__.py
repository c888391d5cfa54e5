"""The game for two to six players: races on separate stocks, and the table with a shared one."""

from superfarmer_math.table.intervals import Estimate
from superfarmer_math.table.moves import Move, Offer
from superfarmer_math.table.players import Player
from superfarmer_math.table.racing import Race, race
from superfarmer_math.table.reply import BestReply, best_reply
from superfarmer_math.table.results import Simulation
from superfarmer_math.table.simulation import simulate
from superfarmer_math.table.solved import Monopolist, Solved, Trader
from superfarmer_math.table.state import Table

__all__ = [
    "BestReply",
    "Estimate",
    "Monopolist",
    "Move",
    "Offer",
    "Player",
    "Race",
    "Simulation",
    "Solved",
    "Table",
    "Trader",
    "best_reply",
    "race",
    "simulate",
]
