"""The Bellman update, and the iterations that are built on it."""
