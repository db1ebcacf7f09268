"""What is on disk: a journal for each pair of languages, with its documents."""
