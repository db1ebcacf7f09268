"""How soon the server and its page answer, and what survives a kill."""
