"""All that differs between TensorFlow and JAX: compiling, gradients, and fast paths."""
