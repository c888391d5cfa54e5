"""The rules of Superfarmer in plain Python. Every table and kernel is built from these."""
