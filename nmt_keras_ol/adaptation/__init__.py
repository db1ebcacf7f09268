"""The product round the network: the memory, terms, candidate translations and the check."""
