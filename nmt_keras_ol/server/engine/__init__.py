"""The model, and the profiles that it learns from the journal."""
