"""What a cell or a curve shows, as characters. `screen` and `figures` place it."""
