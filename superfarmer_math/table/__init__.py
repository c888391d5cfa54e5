"""The game for two to six players: races on separate stocks, and the table with a shared one."""

from superfarmer_math.racing.race import Race, race
from superfarmer_math.racing.reply import BestReply, best_reply
from superfarmer_math.table.arrays.model import TableModel
from superfarmer_math.table.expert.player import Chances, Expert, ExpertChoice
from superfarmer_math.table.moves import Correction, Move, Offer, Refusal
from superfarmer_math.table.players.base import Player
from superfarmer_math.table.players.batched import batched
from superfarmer_math.table.players.solved import Monopolist, Solved, Trader
from superfarmer_math.table.reviewing.review import Review, ReviewedSeat, ReviewedTurn, review
from superfarmer_math.table.simulation.intervals import Estimate
from superfarmer_math.table.simulation.match import Match, Standing, match
from superfarmer_math.table.simulation.results import PlaceRow, SeatRow, ShortageRow, Simulation
from superfarmer_math.table.simulation.simulate import simulate
from superfarmer_math.table.state import Table

__all__ = [
    "BestReply",
    "Chances",
    "Correction",
    "Estimate",
    "Expert",
    "ExpertChoice",
    "Match",
    "Monopolist",
    "Move",
    "Offer",
    "PlaceRow",
    "Player",
    "Race",
    "Refusal",
    "Review",
    "ReviewedSeat",
    "ReviewedTurn",
    "SeatRow",
    "ShortageRow",
    "Simulation",
    "Solved",
    "Standing",
    "Table",
    "TableModel",
    "Trader",
    "batched",
    "best_reply",
    "match",
    "race",
    "review",
    "simulate",
]
