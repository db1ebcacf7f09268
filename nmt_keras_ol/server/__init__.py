"""The post-editing page, and the routes that translators' tools use."""
