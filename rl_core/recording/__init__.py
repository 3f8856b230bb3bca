"""Records someone else's program as it learns, and reads its rule from the numbers.

A record is a run's moves, and the entries of its tables that changed between them. `recorder.py`
and `launcher.py` run in the program's own Python, so they need only numpy and Python 3.8.
"""
