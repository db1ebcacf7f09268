"""Public models as the Hugging Face hub lays them out. Nothing here starts Keras."""
