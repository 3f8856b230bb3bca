"""Verdicts on other people's code: scripts, notebooks, functions, and classes that extend ours.

Start reading at `judging.py`. Each is read from its record (see `rl_core/recording`). A class can
also be given moves, so it is held to a built-in learner's numbers too, in several worlds.
"""
