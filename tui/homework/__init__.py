"""Updates to work by hand: which learners allow it, the moves to set, and the printed pages."""
