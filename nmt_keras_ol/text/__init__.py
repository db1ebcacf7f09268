"""Corpora, tokenizers and the synthetic sample. Nothing here imports TensorFlow."""
