"""Curves against trials. `plot` draws them."""
