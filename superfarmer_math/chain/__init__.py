"""A strategy's Markov chain, and all that follows from it."""
