"""Where exits are learned, leaving one is a move like any other, as in Berkeley's CS188.

Agents then move in a model with one more state, x, which is its only exit and is worth 0. Each of
the map's exits is a state whose one action pays the exit's utility and leads to x. The true
utilities are the same in both models, so solvers and planners keep to the plain one.
"""

from dataclasses import replace

import numpy as np

from rl_core.worlds.model import Model

EXIT_ACTION = 0
"""The number of an exit's one action."""


def with_exit_moves(model: Model) -> Model:
    end, leaves = model.n_states, np.append(model.is_exit, True)[:, None]

    def longer(by_state: np.ndarray) -> np.ndarray:
        return np.concatenate([by_state, np.zeros_like(by_state[:1])])

    return replace(
        model,
        dest=np.where(leaves, end, longer(model.dest)),
        pay=np.where(leaves, longer(model.exit_utility)[:, None], longer(model.pay)),
        kind=longer(model.kind),
        is_exit=np.arange(end + 1) == end,
        exit_utility=np.zeros(end + 1),
        xy=longer(model.xy.T).T,
        bumps=longer(model.bumps),
        payoff=longer(model.payoff),
        without_reward_noise=model.without_reward_noise
        and with_exit_moves(model.without_reward_noise),
        end=end,
        learned_exits=frozenset(np.flatnonzero(model.is_exit).tolist()),
        cache={},
    )
