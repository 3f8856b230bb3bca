"""Any world as a Gymnasium environment, and the other way round. Needs the `gym` extra."""

import io
import warnings
import weakref
from contextlib import closing, redirect_stdout, suppress
from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete

from rl_core.arrays import Floats
from rl_core.checking.report import Report, report_on
from rl_core.errors import InputError, quoted, unknown
from rl_core.plotting import png_of
from rl_core.recording.record import Record
from rl_core.recording.recorder import Recorder
from rl_core.recording.runs_found import RunFinder
from rl_core.runs.reading import Reading
from rl_core.runs.recorded_run import specs_of
from rl_core.runs.training import start
from rl_core.worlds.files.world_file import GYM, AnyWorld, as_world
from rl_core.worlds.files.world_writing import plain_text
from rl_core.worlds.grid import WALL, Mark, mark_text
from rl_core.worlds.gym_worlds import entries_of, world_of_environment
from rl_core.worlds.world import World

_FLOOR, _LETTER, _WALL, _AGENT = (240, 240, 240), (240, 215, 140), (60, 60, 60), (0, 0, 0)
_EXIT_BY_SIGN = {1: (70, 140, 220), 0: (160, 160, 160), -1: (230, 120, 50)}
_PICTURE_PIXELS, _MOST_CELL_PIXELS = 600, 32
_MODES = ["ansi", "rgb_array"]


def world_of_id(env_id: str) -> World:
    """The world of a registered environment that has a table P."""
    name = GYM + env_id
    # Given `module:Id`, Gymnasium would import the module, and a tour or a prompt may load no code.
    if ":" in env_id:
        raise InputError(f"{name}: an id may not name a module, as that would run its code")
    if env_id not in gymnasium.registry:
        ids = {known.lower(): known for known in gymnasium.registry}
        if env_id.lower() not in ids:
            raise unknown("Gymnasium id", env_id, gymnasium.registry)
        return world_of_id(ids[env_id.lower()])
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
            env = gymnasium.make(env_id)
    except Exception as error:  # any package may have registered it, and may fail in any way
        raise InputError(f"{name}: Gymnasium cannot make it: {error}") from None
    with closing(env):
        world = world_of_environment(env.unwrapped, name, env.spec.max_episode_steps)
    return replace(world, name=name)


class GridEnv(gymnasium.Env[Any, Any]):
    """Observations are states, in reading order; actions are the world's, clockwise from up.

    Gymnasium gives an exit no utility of its own, so the last move's reward includes it.
    A world that changes counts its trials from when the environment was made, whatever the seeds.
    """

    metadata = {"render_modes": _MODES, "render_fps": 4}  # noqa: RUF012  (Gymnasium's own)

    def __init__(self, world: AnyWorld, render_mode: str | None = None) -> None:
        if render_mode not in (None, *_MODES):
            raise InputError(
                f"render_mode is 'ansi', 'rgb_array' or None, not {quoted(render_mode)}"
            )
        self._whole_world = as_world(world)
        self.world = self._whole_world
        """As it is in this trial."""
        self.render_mode = render_mode
        self.observation_space = Discrete(self.world.model.n_states)
        self.action_space = Discrete(self.world.model.n_actions)
        self._state: int | None = None
        self._trials = self._moves = 0

    @property
    def P(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:
        """`P[s][a]` lists each (chance, next state, reward, terminated), as in FrozenLake."""
        model = self.world.model
        if "P" not in model.own_cache:
            model.own_cache["P"] = {
                s: {
                    a: [(1.0, s, 0.0, True)] if is_exit else [*map(tuple, entries_of(model, s, a))]
                    for a in range(model.n_actions)
                }
                for s, is_exit in enumerate(model.is_exit.tolist())
            }
        return model.own_cache["P"]  # type: ignore[no-any-return]

    @property
    def initial_state_distrib(self) -> Floats:
        model = self.world.model
        return np.bincount(model.starts, minlength=model.n_states) / len(model.starts)

    @property
    def world_text(self) -> str:
        """The whole world as a world file, for another process to read."""
        return plain_text(self._whole_world)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        if self._moves:  # a trial counts even if a wrapper or the caller cut it off
            self._trials += 1
            self.world = self._whole_world.after(self._trials)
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

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        return self._text() if self.render_mode == "ansi" else self._picture()

    def _text(self) -> str:
        """The map with the agent as @, or else the name of the agent's state."""
        world, s = self.world, self._state
        if not world.has_map:
            return "\n" if s is None else f"@ {world.model.name(s)}\n"
        rows = [[*map(mark_text, row)] for row in world.grid]
        width = max(len(text) for row in rows for text in row)
        if s is not None:
            x, y = world.model.cell(s)
            rows[-y][x - 1] = "@"
        return "".join(" ".join(text.rjust(width) for text in row) + "\n" for row in rows)

    def _picture(self) -> Any:
        """[row from the top, column, RGB]: a square for each cell, and the agent in black."""
        world = self.world
        side = min(_PICTURE_PIXELS // max(world.width, world.height) or 1, _MOST_CELL_PIXELS)
        colours = {mark: self._colour(mark) for mark in world.marks}
        cells = np.array([[colours[mark] for mark in row] for row in world.grid], dtype=np.uint8)
        picture = cells.repeat(side, axis=0).repeat(side, axis=1)
        if self._state is not None:
            x, y = world.model.cell(self._state)
            top, left, margin = (world.height - y) * side, (x - 1) * side, side // 4
            picture[top + margin : top + side - margin, left + margin : left + side - margin] = (
                _AGENT
            )
        return picture

    def _colour(self, mark: Mark) -> tuple[int, int, int]:
        if not isinstance(mark, str):
            return _EXIT_BY_SIGN[int(np.sign(mark))]
        return _WALL if mark == WALL else _LETTER if mark in self.world.cells else _FLOOR


class Watch(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Records a loop of your own, as `gridlab watch` does. A notebook shows it as a picture."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        super().__init__(env)
        self._folder = TemporaryDirectory(prefix="gridlab-")
        self._recorder = Recorder(self._folder.name)
        self._recorder.meet(env.unwrapped)
        weakref.finalize(self, self._recorder.close)

    def reset(self, **options: Any) -> Any:
        result = self.env.reset(**options)
        self._recorder.reset(self.env.unwrapped, result, options.get("seed"))
        return result

    def step(self, action: Any) -> Any:
        return self._recorder.step(self.env.unwrapped, action, self.env.step)

    def _record(self) -> Record:
        self._recorder.finish()
        self._recorder.note(failure="")
        return Record(self._folder.name)

    def report(self) -> Report:
        """Each run's rule and mistakes, what it earns, and why it falls short."""
        return report_on(self._record())

    def read(self) -> Reading:
        """The latest run's table beside the truth, as `rl_core.train` gives it."""
        record = self._record()
        specs = specs_of("your table", RunFinder().runs_in(record))
        if not specs:
            raise InputError(f"there is no run to show. {report_on(record)}")
        return start(specs[-1].world, specs[-1]).advance().read()

    def _repr_png_(self) -> bytes | None:
        with suppress(InputError):
            return png_of(self.read())
        return None


gymnasium.register("gridlab/Grid-v0", "rl_core.gym:GridEnv", kwargs={"world": "4x3"})
