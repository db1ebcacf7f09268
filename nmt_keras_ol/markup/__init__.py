"""What is carried from a source to its translation by rule, as no model can be trusted to."""
