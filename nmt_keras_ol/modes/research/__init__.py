"""The modes for experiments: reproduce, download and evaluate."""
