"""Reading what people type, and the rules file. No rule of the game is here."""
