"""Checks a student's learner against a built-in one, by giving both the same moves.

Start reading at `judging.py`. The verdict rests only on the two learners' estimates at the end of
each trial. Recordings are made afterwards, to say where and how a learner that failed went wrong.
"""
