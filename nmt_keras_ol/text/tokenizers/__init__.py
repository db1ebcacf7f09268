"""Text to a model's ids and back."""
