"""How the time to read and write a file grows with its size."""
