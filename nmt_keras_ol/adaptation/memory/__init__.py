"""Stored post-edits, and look-up among them."""
