"""What only one mode needs, and is too large to share its file."""
