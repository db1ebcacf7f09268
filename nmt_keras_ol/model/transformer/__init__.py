"""One Transformer, whose options make it a new model, a T5 or a Marian model."""
