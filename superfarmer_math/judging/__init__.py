"""Judging a strategy: its expected turns, and its mistakes against the best play."""
