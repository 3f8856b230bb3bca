"""What each key does to the state. `actions.py` is the table of them all."""
