"""Files for other programs: a strategy as CSV, and a game or a chain for Storm."""

from superfarmer_math.export.decision_process import drn
from superfarmer_math.export.strategy_table import strategy_csv

__all__ = ["drn", "strategy_csv"]
