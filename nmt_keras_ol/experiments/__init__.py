"""The thesis's experiment: the grid, its stored runs, and the tables and figures made of them."""
