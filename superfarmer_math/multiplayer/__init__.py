"""A game of one to six players at one stock: its state, its saved form and its players."""
