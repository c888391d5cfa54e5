"""Two players at one stock, solved."""
