"""A board as shapes. What a cell shows is decided in `draw/grid`, and here only where it goes."""
