"""What `optimize` can aim at: a least cost, a least risk of a long game, or no raid."""

from superfarmer_math.solver.aiming.aims import Aim, cost, risk, unraided

__all__ = ["Aim", "cost", "risk", "unraided"]
