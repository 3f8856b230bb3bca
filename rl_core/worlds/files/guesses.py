"""A first guess at a legend, from how maps are commonly written. It is offered, never used."""

from collections import Counter

from rl_core.numbers import NUMBER
from rl_core.worlds.files.legends import BLANK, Meanings, legend_key, legend_text
from rl_core.worlds.marks import FLOOR, START, WALL, Mark

MAX_ENTRIES, MAX_LENGTH = 20, 300
_FLOORS = ("0", "O", "-", "EMPTY")
_STARTS = ("P", "A", "@", "2", "I")
_WALLS = ("*", "+", "-", "|", "=", "NONE")


def guessed_legend(counts: Counter[str], meanings: Meanings, doubted: set[str]) -> str:
    """It covers the doubted words, and shows how the rest are read. Empty if too long."""
    read = {word: meanings.of(word) for word in counts if word not in doubted}
    guess = {word: mark for word, mark in read.items() if mark is not None}
    left = sorted(doubted, key=lambda word: (-counts[word], word))
    floors = [word for word in left if legend_key(word) in _FLOORS]
    if FLOOR not in guess.values():
        # A grid of rewards has its step reward in most cells.
        floors = [word for word in left[:1] if word.startswith("-")] + floors
        floors += [word for word in left if counts[word] > 1 and word not in _WALLS]
        floors += [] if START in guess.values() else left
    elif floors[:1] != ["0"]:
        floors = []
    guess |= dict.fromkeys(floors[:1], FLOOR)
    if START not in guess.values():
        starts = [w for w in left if legend_key(w) in _STARTS and counts[w] == 1 and w not in guess]
        guess |= dict.fromkeys(starts[:1], START)
    all_codes = any(guess.get(word) == START and NUMBER.fullmatch(word) for word in left)
    has_payoffs = any(word.startswith("-") and NUMBER.fullmatch(word) for word in counts)
    taken = set(guess.values())
    for word in [word for word in left if word not in guess]:
        has_goal = 1.0 in taken
        may_be_wall = WALL not in taken and (counts[word] > 1 or has_goal)
        mark: Mark = -1.0 if has_goal else 1.0
        if not NUMBER.fullmatch(word):
            mark = WALL if word in _WALLS or (may_be_wall and counts[word] > 1) else mark
        elif legend_key(word) == "1" and may_be_wall and not has_payoffs:
            mark = WALL
        elif not all_codes:
            mark = float(word.replace(",", "."))
        guess[word] = mark
        taken.add(mark)
    return _text(guess, meanings, doubted)


def _text(guess: dict[str, Mark], meanings: Meanings, doubted: set[str]) -> str:
    entries = {**meanings.legend}
    for word, mark in sorted(guess.items(), key=lambda entry: entry[0]):
        is_payoff = NUMBER.fullmatch(word) and mark == meanings.of(word)
        is_plain = word in (mark, BLANK) or is_payoff
        if not is_plain or (word in doubted and len(doubted) <= MAX_ENTRIES):
            entries[legend_key(word)] = mark
    text = legend_text(entries)
    return text if len(text) <= MAX_LENGTH and text.isprintable() else ""
