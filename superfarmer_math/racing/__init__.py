"""Players on separate stocks: who finishes first, and the best reply."""
