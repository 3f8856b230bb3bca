"""Any world as a Gymnasium environment. Needs the `gym` extra."""

from typing import Any

import gymnasium
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete

from rl_core.errors import InputError, quoted
from rl_core.worlds.files.loading import AnyWorld, as_world


class GridEnv(gymnasium.Env[Any, Any]):
    """Observations are states, in reading order; actions are the world's, clockwise from up.

    Gymnasium gives an exit no utility of its own, so the last move's reward includes it.
    """

    def __init__(self, world: AnyWorld, render_mode: None = None) -> None:
        if render_mode is not None:
            raise InputError(f"render_mode must be None, not {quoted(render_mode)}")
        self.world = world = as_world(world)
        self.render_mode = render_mode
        self.observation_space = Discrete(world.model.n_states)
        self.action_space = Discrete(world.model.n_actions)
        self._state: int | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._state, self._moves = int(self.np_random.choice(self.world.model.starts)), 0
        return self._state, {"cell": self.world.model.cell(self._state)}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        model, s = self.world.model, self._state
        if not self.action_space.contains(action):
            raise InputError(f"an action is 0 to {model.n_actions - 1} here, not {quoted(action)}")
        if s is None or model.is_exit[s]:
            raise ResetNeeded("call reset before the first step, and after an exit")
        outcome = self.np_random.choice(model.n_outcomes, p=model.chances[model.kind[s], action])
        self._state = s2 = int(model.dest[s, outcome])
        self._moves += 1
        reward = float(model.pay[s, outcome] + model.discount * model.exit_utility[s2])
        at_exit = bool(model.is_exit[s2])
        cut_off = not at_exit and self._moves >= self.world.max_moves
        return s2, reward, at_exit, cut_off, {"cell": model.cell(s2)}
