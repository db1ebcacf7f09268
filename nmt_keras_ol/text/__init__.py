"""Corpora, tokenizers, languages and dictionaries. Nothing here imports TensorFlow."""
