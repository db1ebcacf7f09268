"""What stands round the network for a translator: the memory, terms, candidates and the check."""
