"""The expert: a player for the real game, whose values were trained by self-play."""
