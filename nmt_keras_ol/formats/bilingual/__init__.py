"""Translators' file formats. Each is read as segments with a review state, and can be filled in."""
