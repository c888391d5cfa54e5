"""The expert: a player for the real box, by values that were fitted in self-play."""
