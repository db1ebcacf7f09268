"""The modes that simulate a translator: online and interactive."""
