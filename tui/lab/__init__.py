"""The lab's state and what each key does to it, as plain objects that need no terminal."""
