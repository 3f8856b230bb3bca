"""The order in which a sweep updates its states, as groups that are each updated at once."""

import numpy as np

from rl_core.arrays import Ints
from rl_core.mdp import MDP
from rl_core.settings import Setting

ORDER = Setting(
    "order",
    "together",
    "Whether cells read the last sweep's values, or the newest, in reading order",
    choices=("together", "in-place"),
)


def in_reading_order(mdp: MDP) -> list[Ints]:
    """Groups that give just what one state at a time would. On a plain grid they are diagonals.

    A state comes after the earlier states that it reads, and not before the earlier ones that
    read it, since they must find its old value.
    """
    if "reading order" not in mdp.cache:
        turn = [0] * mdp.n_states
        for s, reads in enumerate(mdp.dest.tolist()):
            for s2 in reads:
                if s2 < s and turn[s] <= turn[s2]:
                    turn[s] = turn[s2] + 1
            for s2 in reads:
                if s2 > s and turn[s2] < turn[s]:
                    turn[s2] = turn[s]
        ends = np.cumsum(np.bincount(turn))
        mdp.cache["reading order"] = np.split(np.argsort(turn, kind="stable"), ends[:-1])
    groups: list[Ints] = mdp.cache["reading order"]
    return groups
