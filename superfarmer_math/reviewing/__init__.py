"""A game looked over afterwards: mistakes and luck."""
