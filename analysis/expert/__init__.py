"""The expert: how its weights are made, and how good they are."""
