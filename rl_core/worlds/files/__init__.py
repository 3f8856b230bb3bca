"""Worlds, trials and tables of utilities, read as people write them."""
