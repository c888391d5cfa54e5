"""The best play for other aims than the fewest turns. Begin with `plan`."""
