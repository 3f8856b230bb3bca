"""The learners, one a file. `td.py` is the place to start reading.

Notation, as in the textbook: the agent takes action `a` in state `s`, earns `r`, and lands in
`s2`, which the book writes s'. `u` holds utilities, `q` action values, and `n` counts visits.
"""
