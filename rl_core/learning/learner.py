"""What every learner has, and what passive learners add."""

import random
from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar

import numpy as np

from rl_core.arrays import Bools, Floats
from rl_core.exact.solution import evaluate
from rl_core.learning.explanation import Explanation
from rl_core.learning.ops import DIE_FACES, Each, Ops, picks
from rl_core.settings import Setting
from rl_core.worlds.world import World


class Learner:
    """A run calls `act`, then `meet_exit` if the move found one, `learn`, and at last `end_trial`.

    The methods that read estimates never change the learner.
    """

    title: ClassVar[str] = ""
    settings: ClassVar[tuple[Setting, ...]] = ()
    """Added to those that it inherits. Each is in `chosen`, and is an attribute if it can be."""
    passive: ClassVar[bool] = False
    """Whether it estimates the utilities of the world's policy, and not the optimal ones."""
    knows_the_answer: ClassVar[bool] = False
    takes_initial: ClassVar[bool] = True
    batches: ClassVar[bool] = False
    """Whether its rule also holds for arrays of runs. See `ops.py`."""

    def __init_subclass__(cls) -> None:
        # Each class opts in for itself, since a subclass may use plain `if`s.
        cls.batches = vars(cls).get("batches", False)
        own = vars(cls).get("settings", ())
        own = (own,) if isinstance(own, Setting) else own
        if not all(isinstance(setting, Setting) for setting in own):
            raise TypeError("settings must be a tuple of rl_core.Setting")
        inherited = super(cls, cls).settings  # type: ignore[misc]
        cls.settings = tuple({s.name: s for s in (*inherited, *own)}.values())

    def __init__(self, world: World, values: Mapping[str, object], ops: Ops, seed: int) -> None:
        self.world, self.model, self.ops, self.seed = world, world.model, ops, seed
        self.n_states, self.n_actions = self.model.n_states, self.model.n_actions
        self.gamma = world.discount
        self.chosen = values
        for name, value in values.items():
            if not hasattr(self, name):
                setattr(self, name, value)
        self._allocate()
        self.prepare()
        for name, value in (("world", world), ("model", world.model), ("ops", ops)):
            if getattr(self, name) is not value:
                raise AttributeError(f"gridlab itself uses self.{name}; choose another name")

    def _allocate(self) -> None:
        self.u = self.ops.table(self.n_states)

    def prepare(self) -> None:
        """Make any tables that the rule needs beyond its estimates."""

    @cached_property
    def random(self) -> random.Random:
        """Random numbers that rewind with the run."""
        return random.Random(self.seed)

    def start_from(self, u: Floats) -> None:
        self.u[:] = np.tile(u, self.ops.runs).tolist()

    def act(self, s: Each, coin: Each, die: Each) -> Each:
        """Choose an action. `coin` is uniform from 0 to 1, and `die` a whole number under 12."""
        raise NotImplementedError

    def meet_exit(self, s: Each, utility: Each) -> None:
        self.u[s] = utility

    def learn(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        """Action `a` in `s` paid `r` and led to `s2`."""

    def end_trial(self, s: int) -> None:
        """The trial ended in `s`: at an exit, or cut off."""

    def utilities(self) -> Floats:
        return np.array(self.u, dtype=float)

    def policy(self) -> Bools:
        """[state, action]: its arrows."""
        raise NotImplementedError

    def q_values(self) -> Floats | None:
        """[state, action], if it keeps them."""
        return None

    def tries(self) -> Floats | None:
        """[state, action]: how often each action was taken, if it counts that."""
        return None

    def optimistic(self) -> Bools | None:
        """[state, action]: which values are still R+, if it explores that way."""
        return None

    def learned_model(self, s: int) -> tuple[Floats, Floats] | None:
        """Its rewards [action] and chances [action, slot] in `s`. A passive learner has one row."""
        return None

    def next_value(self, s: int) -> float | None:
        """What its updates take the next state to be worth, if it learns Q with no model."""
        return None

    def solved_a_move(self) -> int | None:
        """How many estimates it works out for each move, if it does so a whole table at a time."""
        return None

    def variant(self) -> str:
        """A few words on the settings that matter most."""
        return ""

    def why(self, a: int) -> str:
        """The reason for its last action."""
        return "Its own choice"

    def explain(self, u: Floats) -> Explanation:
        """What it learned from the last move. `u` is what `utilities` now gives."""
        return Explanation()


class PassiveLearner(Learner):
    """Follows the world's policy, and estimates its utilities in `u[s]`."""

    passive = True

    def _allocate(self) -> None:
        super()._allocate()
        self._given = self._policy_to_follow()
        self._picks = self.ops.constant(picks(self._given))

    def _policy_to_follow(self) -> Bools:
        return evaluate(self.world).best

    def act(self, s: Each, coin: Each, die: Each) -> Each:
        return self._picks[s * DIE_FACES + die]

    def policy(self) -> Bools:
        return np.tile(self._given, (self.ops.runs, 1))

    def why(self, a: int) -> str:
        return "Given policy"
