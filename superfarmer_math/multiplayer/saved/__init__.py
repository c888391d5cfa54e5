"""A game as plain text that a person can type."""
