"""What `optimize` can aim at: a least cost, no raid, or few long games."""

from superfarmer_math.solver.aiming.aims import Aim, cost, length, risk, tail, unraided

__all__ = ["Aim", "cost", "length", "risk", "tail", "unraided"]
