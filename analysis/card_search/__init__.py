"""The search that found `strategies.card`."""
