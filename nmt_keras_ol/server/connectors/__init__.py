"""The protocols of translators' tools, and the files that they save."""
