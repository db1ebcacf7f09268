"""The server's modes: serve and backup."""
