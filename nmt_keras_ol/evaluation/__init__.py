"""BLEU, TER, METEOR and significance. Nothing here imports TensorFlow."""
