"""The modes that make a model: train, average and export."""
