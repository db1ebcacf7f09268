"""Offline training: batches, the update, validation and resuming."""
