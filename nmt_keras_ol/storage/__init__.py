"""Files that a kill never leaves half written, and names for what they were made from."""
