"""A trial that someone wrote down, and checking it against a world."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from rl_core.errors import InputError, located
from rl_core.numbers import exact
from rl_core.worlds.grid import Cell, cell_name
from rl_core.worlds.world import NOISE, World

MIN_TELLING_SLIPS = 4
"""With fewer moves, it is no surprise if all of them slip."""


@dataclass(frozen=True)
class Trial:
    cells: tuple[Cell | str, ...]
    """Each by its coordinates, or by its name or letter."""
    payoff: float | None = None
    """The reward after the last cell, where it was written."""
    cut_off: bool = False
    place: str = "trial"
    """Where it was written, for error messages."""
    rewards: tuple[float | None, ...] = ()
    """The reward after each cell but the last, where it was written."""
    actions: tuple[str, ...] = ()
    """The action of each move, if it names them."""
    leaves_exit: bool = False
    """Whether it ends with the action `exit`. Then `payoff` is the reward of that."""
    places: tuple[str, ...] = ()
    """Where each move was written, if they have lines of their own."""
    as_cells: "Trial | None" = None
    """Its other reading, with no actions: `C, D, E` is a move down, or else three cells."""
    is_over: bool = False
    """Whether a log says that it ends here, be that at an exit or at a limit on its moves."""

    @property
    def names_actions(self) -> bool:
        return bool(self.actions) or self.leaves_exit

    def read_in(self, world: World) -> "Trial":
        """The reading that fits this world, preferring letters as cells and `→` as an action."""
        if self.as_cells is None:
            return self
        has_letters = self.as_cells.cells != self.cells
        for reading in (self.as_cells,) if has_letters else (self, self.as_cells):
            with suppress(InputError):
                reading.ways(world)
                return reading
        return self

    def ways(self, world: World) -> list[int]:
        """Each move as a way (see `Model.lists`), or an error if it cannot happen here."""
        rewards = self.rewards or (None,) * (len(self.cells) - 1)
        # Where moves pay for entering, a reward may follow the cell that was entered.
        on_arrival = (
            world.rewards == "entering"
            and not self.leaves_exit
            and rewards[0] is None
            and self.payoff is not None
        )
        if on_arrival and (any(r is not None for r in rewards) or self.cut_off):
            rewards = (*rewards[1:], self.payoff)
        actions = self.actions or (None,) * len(rewards)
        moves = list(zip(self.cells[:-1], actions, rewards, self.cells[1:], strict=True))
        way_of = {}
        for number, move in enumerate(moves):
            if move not in way_of:
                here, action, reward, there = move
                with located(self.places[number] if self.places else self.place):
                    s, s2 = state_of(world, here), state_of(world, there)
                    way_of[move] = _way(world, s, action, reward, s2)
        with located(self.places[-1] if self.places else self.place):
            last = state_of(world, self.cells[-1])
            if self.leaves_exit:
                self._check_leaving(world, last)
            else:
                self._check_ending(world, last, on_arrival)
        ways, model = [way_of[move] for move in moves], world.agents_model
        # Add the move out of a learned exit, unless the trial names its actions and stops short.
        if last in model.learned_exits and (self.is_over or not (self.cut_off and self.actions)):
            ways.append(last * model.n_outcomes)
        return ways

    def _check_leaving(self, world: World, last: int) -> None:
        model, name = world.model, world.model.name(last)
        if not model.is_exit[last]:
            raise InputError(f"{name} is not an exit in this world")
        paid = model.exit_utility.item(last)
        if self.payoff is not None and not math.isclose(self.payoff, paid):
            if not world.has_map:
                cause = "a reward comes with the move into an exit"
            elif self.payoff == model.payoff[last]:
                cause = "the trial pays for the cell left, as --rewards leaving does"
            elif self.payoff == 0:
                cause = "the trial pays for the cell entered, as --rewards entering does"
            else:
                cause = f"its mark on the map would have to be {exact(self.payoff)}"
            raise InputError(
                f"leaving {name} pays {exact(paid)} in this world, not {exact(self.payoff)}; "
                f"{cause}"
            )
        if not self.actions and world.exits == "known":
            raise InputError(f"leaving {name} is a move of its own only with --exits learned")

    def _check_ending(self, world: World, last: int, on_arrival: bool) -> None:
        model = world.model
        if model.is_exit[last]:
            paid = [float(model.payoff[last])]
        elif not self.cut_off:
            raise InputError(
                f"{model.name(last)} is not an exit; end a trial that was cut off with ..."
            )
        elif on_arrival:
            return
        else:
            paid = model.pay[last, model.possible[last]].tolist()
        if self.payoff is not None and not any(math.isclose(self.payoff, r) for r in paid):
            raise InputError(f"{model.name(last)} pays {_either(paid)}, not {exact(self.payoff)}")


def check_axes(trials: Sequence[Trial], world: World) -> None:
    """Refuse trials whose cells are (row, column). As (x,y), each step is a slip to the side."""
    for side, from_top in (("bottom", False), ("top", True)) if world.has_map else ():
        try:
            slips_if_swapped = _slips([_swapped(t, world, from_top) for t in trials], world)
        except InputError:
            continue
        swapped = f"as (row, column), with row 1 at the {side}"
        advice = "write each cell as (x,y), with (1,1) at the bottom left"
        try:
            slips = _slips(trials, world)
        except InputError as error:
            raise InputError(f"{error}. The trials fit if read {swapped}; {advice}") from None
        if len(slips) >= MIN_TELLING_SLIPS and all(slips) and not any(slips_if_swapped):
            raise InputError(
                f"{trials[0].place}: all {len(slips)} moves are slips, "
                f"and none is if the cells are read {swapped}; {advice}"
            )


def _swapped(trial: Trial, world: World, from_top: bool) -> Trial:
    def swapped(cell: Cell) -> Cell:
        row, column = cell
        return column, world.height + 1 - row if from_top else row

    cells = tuple(cell if isinstance(cell, str) else swapped(cell) for cell in trial.cells)
    as_cells = trial.as_cells and _swapped(trial.as_cells, world, from_top)
    return replace(trial, cells=cells, as_cells=as_cells)


def _slips(trials: Sequence[Trial], whole_world: World) -> list[bool]:
    """Whether each move went another way than its action. Moves that stay put are left out."""
    slips = []
    for number, written in enumerate(trials):
        world = whole_world.after(number)
        trial, model = written.read_in(world), world.model
        for way, action in zip(trial.ways(world), trial.actions, strict=False):
            s, outcome = divmod(way, model.n_outcomes)
            if model.dest[s, outcome] != s:
                slips.append(model.headings[model.kind[s]][outcome] != action)
    return slips


def state_of(world: World, written: Cell | str) -> int:
    if not isinstance(written, str):
        world.need_a_map(f"the cell {cell_name(written)}")
    cell = world.cell_named(written) if isinstance(written, str) else written
    state = world.model.state(cell)
    if state < 0:
        raise InputError(f"{cell_name(cell)} is {'not floor' if cell in world else 'off the map'}")
    return state


def _way(world: World, s: int, action: str | None, reward: float | None, s2: int) -> int:
    model = world.model
    dest, pay, is_exit = model.lists
    if is_exit[s]:
        raise InputError(f"the trial goes on after the exit {model.name(s)}")
    possible = [
        way
        for way, can in enumerate(model.possible[s], s * model.n_outcomes)
        if can and dest[way] == s2
    ]
    if action and possible:
        possible = _by_action(world, s, action, possible)
    ways = [
        way for way in possible if reward is None or math.isclose(pay[way], reward, abs_tol=1e-12)
    ]
    if len({pay[way] for way in ways}) == 1:
        return ways[0]
    move, paid = f"{model.name(s)} to {model.name(s2)}", [pay[way] for way in possible]
    if not possible:
        raise InputError(f"impossible move from {move}")
    if reward is None or ways:
        raise InputError(f"the move from {move} is ambiguous: write which it paid, {_either(paid)}")
    raise InputError(
        f"the move from {move} pays {_either(paid)} in this world, not {exact(reward)}"
        f"{_settings_that_pay(world, paid[0], reward, s2)}"
    )


def _by_action(world: World, s: int, action: str, ways: list[int]) -> list[int]:
    """The ways that the action can take, likeliest first, so that a bump is not read as a slip."""
    model = world.model
    if action not in (actions := model.actions_in(s)):
        raise InputError(f"{action} is not one of this world's actions: {', '.join(actions)}")
    chances = model.chances[model.kind[s], actions.index(action)]
    chance_of = {way: chances[way % model.n_outcomes] for way in ways}
    if not any(chance_of.values()):
        s2 = model.lists[0][ways[0]]
        raise InputError(
            f"{action} cannot lead from {model.name(s)} to {model.name(s2)} in this world"
            f"{_settings_that_allow(world, s, action, s2)}"
        )
    return sorted(filter(chance_of.get, ways), key=lambda way: -chance_of[way])


def _settings_that_allow(world: World, s: int, action: str, s2: int) -> str:
    noisy = {} if world.noise else {"noise": NOISE.default}
    for settings in (noisy, {**noisy, "slips": "any"}) if world.has_map else ():
        outcomes = world.with_settings(**settings).model.outcomes(s, world.actions.index(action))
        if any(chance and to == s2 for chance, to, _ in outcomes):
            flags = {"noise": "--noise above 0", "slips": "--slips any"}
            return f"; a slip that way needs {' and '.join(flags[name] for name in settings)}"
    return ""


def _settings_that_pay(world: World, paid: float, written: float, s2: int) -> str:
    if not world.has_map:
        return ""
    if world.model.is_exit[s2]:
        if world.rewards == "leaving" and written == world.model.payoff[s2]:
            return "; the trial pays for the cell entered, as --rewards entering does"
        if world.rewards == "entering" and written == world.step_reward:
            return "; the trial pays for the cell left, as --rewards leaving does"
    return f"; it would with --step-reward {exact(written)}" if paid == world.step_reward else ""


def _either(rewards: list[float]) -> str:
    return " or ".join(map(exact, sorted(set(rewards))))
