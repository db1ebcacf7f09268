"""The page, its documents, and the routes under /api."""
