"""Worlds as people describe them, their files, and how they compile to outcomes."""
