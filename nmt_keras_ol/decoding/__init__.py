"""Translating and scoring with a trained model."""
