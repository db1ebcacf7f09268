"""A client's own words: learning them, finding them in a source, and placing them in a draft."""
