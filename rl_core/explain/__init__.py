"""Explains a move by running the learner's own rule on numbers that remember how they were made.

`scratch_copy.py` makes a stand-in for the learner whose tables give out such numbers (`terms.py`),
and `equation_symbols.py` writes down what it did. The learner itself is never touched.

`why.py` explains a whole run: it weighs the `evidence` and picks among the `causes`.
"""
