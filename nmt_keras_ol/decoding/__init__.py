"""Search, scoring and alignment with a network."""
