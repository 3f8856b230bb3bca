"""The lab's state, as plain objects that need no terminal."""
