"""Fast paths for TensorFlow: quick products, factored gradients and in-place updates."""
