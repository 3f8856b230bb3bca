"""Given trials in a world without a map, such as `cool, fast, warm, 2`, read by its own names."""

import re
from contextlib import suppress
from dataclasses import replace

from rl_core.errors import InputError, quoted, spelled
from rl_core.numbers import looks_like_a_number, parse_number
from rl_core.worlds.files.trial_lines import LINK, is_cut_off
from rl_core.worlds.given_trial import Trial, state_of
from rl_core.worlds.grid import Cell
from rl_core.worlds.world import World

_BETWEEN = rf"\s,;\"'()\[\]{{}}<>|:→{LINK}…"
_LEAVING = re.compile(r"exit( (x|t|done|end|terminal))?( (?P<reward>\S+))?", re.IGNORECASE)


class NamedTrials:
    """Has the methods of `CellTrials`, for states and actions that go by name."""

    def __init__(self, world: World) -> None:
        self.world, self.model = world, world.model
        self._actions = {a for s in range(world.width) for a in self.model.actions_in(s)}
        # Separators end a word, so names that hold one, like `too hot`, are matched first.
        names = (n for n in (*world.cell_names, *self._actions) if re.search(f"[{_BETWEEN}]", n))
        spaced = "".join(f"{re.escape(name)}|" for name in sorted(names, key=len, reverse=True))
        ends = rf"(?=[{_BETWEEN}]|\.\.\.|$)"
        # What stands before the word itself in `cool -fast-> warm`, and in `r=2`.
        before = rf"(?:--?(?=[^{LINK},;→]+{LINK})(?![\d.]+\s)|(?:r|reward)=(?=[-+.\d]))?"
        self._word = re.compile(rf"{before}((?i:{spaced}[^{_BETWEEN}]+?)){ends}")

    def state(self, word: str) -> str:
        return spelled("state", word, self.world.cell_names)

    def action(self, word: str, state: Cell | str) -> str:
        s = state_of(self.world, state)
        if self.model.is_exit[s]:
            raise InputError(f"the trial goes on after the exit {state}")
        return spelled("action", word, self.model.actions_in(s))

    def leaves(self, word: str, state: Cell | str) -> bool:
        """Whether the word is the move out of an exit. Elsewhere, `exit` may name an action."""
        return word.lower() == "exit" and bool(self.model.is_exit[state_of(self.world, state)])

    def opens_with_a_state(self, line: str) -> bool:
        """Such a line is no heading, even where a state is called `run`."""
        words = self._words(line)
        is_named = words and words[0] in self.world.cell_names and not words[0].isdigit()
        return bool(is_named and words[1:] and not words[1].isdigit())

    def read(self, line: str, place: str) -> tuple[list[Trial], bool]:
        """A line's trial, or its transitions, and whether they are transitions."""
        bracketed = re.split(r"(?<=\))[\s,;]*(?=\()", line)
        if bracketed[1:] and all(len(self._words(part)) > 2 for part in bracketed):
            return [self.read(part, place)[0][0] for part in bracketed], True
        words = self._words(line)
        is_a_transition = not re.search(f"[→{LINK}]", line) and 1 < len(words) <= 4
        forms = [(words, True), (words, False)]
        if is_a_transition and len(words) == 4:  # s, a, r, s'
            forms.append(([*words[:2], words[3], words[2]], True))
        readings, errors = list[Trial](), list[InputError]()
        for ordered, has_actions in forms:
            cut_off = is_cut_off(line) or (is_a_transition and has_actions)
            try:
                readings.append(replace(self._trial(ordered, has_actions, cut_off), place=place))
            except InputError as error:
                errors.append(error)
        if not readings:
            raise errors[len(words) > 1 and words[1] in self.world.cell_names]
        # A word may be a state, an action and a number at once, so the world decides.
        fitting = list(dict.fromkeys(filter(self._fits, readings))) if readings[1:] else []
        if fitting[1:]:
            raise InputError(
                f"{quoted(line)} can be read in two ways; write the trials as a log, "
                "under the header episode,state,action,next_state,reward"
            )
        trial = (fitting or readings)[0]
        return [trial], is_a_transition and trial.names_actions

    def _words(self, line: str) -> list[str]:
        return [word for word in self._word.findall(line) if word.strip(".-")]

    def _fits(self, trial: Trial) -> bool:
        with suppress(InputError):
            return bool(trial.ways(self.world))
        return False

    def _trial(self, words: list[str], has_actions: bool, cut_off: bool) -> Trial:
        states, actions, rewards = list[str](), list[str](), list[float | None]()
        for at, word in enumerate(words):
            wants_action = has_actions and len(states) > len(actions)
            leaving = states and self.leaves(word, states[-1])
            if leaving and (match := _LEAVING.fullmatch(" ".join(words[at:]))):
                paid = parse_number(match["reward"]) if match["reward"] else None
                moves = _of_moves(rewards), tuple(actions)
                return Trial(tuple(states), paid, False, "", *moves, leaves_exit=True)
            names = self._actions if wants_action else self.world.cell_names
            if states and word not in names and looks_like_a_number(word) and rewards[-1] is None:
                rewards[-1] = parse_number(word)
            elif wants_action:
                actions.append(self.action(word, states[-1]))
            else:
                states.append(self.state(word))
                rewards.append(None)
        if len(states) < 2 or len(actions) == len(states):
            raise InputError(
                "a move is written as state, action, next state, reward, "
                "or a trial as states with -> between them"
            )
        payoff = None if rewards[0] is None else rewards[-1]
        return Trial(tuple(states), payoff, cut_off, "", _of_moves(rewards), tuple(actions))


def _of_moves(rewards: list[float | None]) -> tuple[float | None, ...]:
    """From the reward after each state. If the last has one and the first none, they were paid on
    the way in."""
    return tuple(rewards[1:] if rewards[0] is None and rewards[-1] is not None else rewards[:-1])
