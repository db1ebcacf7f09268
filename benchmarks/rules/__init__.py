"""Tuning and comparing the online update rules."""
