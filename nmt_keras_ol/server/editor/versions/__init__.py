"""A new version of a document, opened as a revision of the old one."""
