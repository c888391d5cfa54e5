"""The search that found the four cards of `strategies.card_for`."""
