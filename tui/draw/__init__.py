"""Pure functions from the lab's state to a canvas of characters. `screen.py` lays them out."""
