"""The length of a game as a distribution, with the methods of `scipy.stats`."""
