"""The corpora that the project knows: the synthetic sample and the public ones."""
