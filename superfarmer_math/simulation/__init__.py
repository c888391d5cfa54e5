"""Sampled games: played one by one, or thousands at once in arrays."""
