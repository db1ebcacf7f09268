"""TensorFlow: one graph for all shapes, factored gradients, and updates in place."""
