"""One grid. `whole_grid.py` draws a `Board` at any size, from the other files here."""
