"""How messages and results are put into words."""
