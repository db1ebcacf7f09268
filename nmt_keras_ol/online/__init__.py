"""Learning from one post-edit at a time."""
