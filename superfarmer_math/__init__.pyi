# The public names. Type checkers read this file, and so does __init__.py when it is imported.

from . import export as export
from . import plots as plots
from . import strategies as strategies
from . import table as table
from .chain.distribution import TurnDistribution as TurnDistribution
from .chain.exact_number import ExactNumber as ExactNumber
from .chain.law import LawOfTurns as LawOfTurns
from .chain.markov import MarkovChain as MarkovChain
from .game.exchange import Exchange as Exchange
from .game.herd import Herd as Herd
from .game.herd import HerdLike as HerdLike
from .game.rules import Roll as Roll
from .game.rules import Rules as Rules
from .game.rules import Setting as Setting
from .game.turn import Turn as Turn
from .judging.evaluation import Evaluation as Evaluation
from .judging.evaluation import evaluate as evaluate
from .model.array_checks import HerdsLike as HerdsLike
from .model.model import Model as Model
from .racing.race import Race as Race
from .racing.race import race as race
from .racing.reply import BestReply as BestReply
from .racing.reply import best_reply as best_reply
from .solver.advice import Choice as Choice
from .solver.comparison import Compared as Compared
from .solver.comparison import compare as compare
from .solver.deadline import Deadline as Deadline
from .solver.deadline import TimedChoice as TimedChoice
from .solver.deadline import solve_deadline as solve_deadline
from .solver.solution import Solution as Solution
from .solver.solving import solve as solve
from .support.errors import BadInput as BadInput
from .support.errors import IllegalExchange as IllegalExchange
from .support.errors import NoAnswer as NoAnswer
from .support.errors import NotConverged as NotConverged
from .support.errors import StrategyError as StrategyError
from .support.errors import SuperfarmerError as SuperfarmerError
from .support.errors import TooLarge as TooLarge
from .support.listing import Listing as Listing
from .table.simulation.match import Match as Match
from .table.simulation.match import match as match
from .table.simulation.results import Simulation as Simulation
from .table.simulation.simulate import simulate as simulate
from .table.state import Table as Table

__version__: str
