"""Every key, with its type, default, range and description. No TensorFlow here."""
