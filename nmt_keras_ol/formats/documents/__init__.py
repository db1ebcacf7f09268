"""Documents in one language, which are written again in their own format with another."""
