"""What the modes of one command share: its settings, files, model and terminal."""
