"""What each key does to the state. `bindings.py` is the table of them all."""
