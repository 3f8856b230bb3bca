"""Says how two recorded updates differ, from their terms alone. It knows no list of mistakes."""

import re
from collections.abc import Callable, Mapping
from itertools import pairwise
from math import isclose
from typing import NamedTuple

from rl_core.learners.parts.explanation import Update, as_function
from rl_core.numbers import brief


class Term(NamedTuple):
    symbol: str
    value: float
    read: frozenset[int]


def differences(yours: Update, rule: Update, roles: Mapping[str, str]) -> list[str]:
    """`roles` gives the books' names for the move's places, such as s' for (1,2)."""

    def say(*terms: Term) -> str:
        *first, last = (in_roles(term.symbol, roles) for term in terms)
        return f"{', '.join(first)} and {last}" if first else last

    own, wanted = _terms(yours), _terms(rule)
    if not (own and wanted):
        return []
    by_symbol = {term.symbol: term for term in own}
    words = [
        f"{say(term)} is {contrasted(by_symbol[term.symbol].value, term.value)}"
        for term in wanted
        if term.symbol in by_symbol and not _is_among(term, own, _is_the_same)
    ]
    missing, extra = _unshared(yours, rule)
    unread = [term for term in missing if term.read]
    unused = [f"yours never uses {say(term)}" for term in missing if not term.read]
    # A bare number or a long sum may have anything inside it.
    is_opaque = any(not term.read or term.symbol == "Σ" for term in extra)
    if missing and extra and (is_opaque or not unread):
        words.append(f"yours has {say(*extra)} where the rule has {say(*missing)}")
    elif unread and extra:
        words += [f"yours reads {say(*extra)} where the rule reads {say(*unread)}", *unused]
    elif unread:  # or takes it to be 0, which an equation does not show
        words.append(f"yours leaves out {say(*missing)}")
    elif extra:
        words.append(f"yours uses {say(*extra)}, which the rule does not")
    else:
        words += unused
    if words:
        return words
    # The same terms, put together in another way.
    for term in wanted:
        given, right = _weight(yours, term.symbol), _weight(rule, term.symbol)
        is_data = term.read or term.symbol == "r"
        if is_data and given is not None and right is not None and not _close(given, right):
            words.append(f"the weight of {say(term)} is {contrasted(given, right)}")
    return words


def _unshared(yours: Update, rule: Update) -> tuple[list[Term], list[Term]]:
    """The rule's terms that yours has nothing for, and then the reverse."""
    own, wanted = _terms(yours), _terms(rule)
    missing = [t for t in wanted if t.symbol not in {term.symbol for term in own}]
    extra = [t for t in own if t.symbol not in {term.symbol for term in wanted}]
    # A bare number may stand for α or a missing term. Beside a γ of its own, 0.9 is not γ.
    spelled_out = [*missing, *(t for t in wanted if t.symbol == "α")]
    missing, extra = (
        [t for t in missing if not _is_among(t, extra, _may_stand_for)],
        [t for t in extra if not _is_among(t, missing if t.read else spelled_out, _may_stand_for)],
    )
    # The step may be written in many ways: with 1 - α, or worked out from a count.
    alpha = next((term.value for term in wanted if term.symbol == "α"), 0.0)
    lacks_alpha = "α" in {t.symbol for t in missing}
    is_right = _close(_weight(yours, "r"), _weight(rule, "r"))
    extra = [t for t in extra if t.read or t.symbol != "1"]
    if is_right or not lacks_alpha:  # or else 1 - α stands where α should
        extra = [t for t in extra if t.read or not _close(t.value, 1 - alpha)]
    counts = [t for t in extra if t.value >= 1 and t.value.is_integer()]
    if lacks_alpha and (is_right or any(_close(1 / count.value, alpha) for count in counts)):
        return [t for t in missing if t.symbol != "α"], [t for t in extra if t not in counts]
    return missing, extra


def in_roles(symbol: str, roles: Mapping[str, str]) -> str:
    """`Q(s,a)` for `Q((1,1),↑)`, and `U(s')` for `U(1,2)`."""
    for place, role in roles.items():
        symbol = re.sub(rf"(?<=\w){re.escape(place)}", f"({role})", symbol).replace(place, role)
    return symbol


def contrasted(yours: float, rule: float) -> str:
    digits = next((d for d in range(3, 12) if brief(yours, d) != brief(rule, d)), 3)
    return f"{brief(yours, digits)} in yours and {brief(rule, digits)} in the rule"


def value_of(symbol: str, update: Update) -> float | None:
    return next((term.value for term in _terms(update) if term.symbol == symbol), None)


def _all_terms(update: Update) -> list[Term]:
    pieces = [piece for piece in update.pieces if "{}" in piece.working]
    if len(pieces) != len(update.numbers):
        return []
    return [
        Term(piece.symbol, number, frozenset(piece.read))
        for piece, number in zip(pieces, update.numbers, strict=True)
    ]


def _terms(update: Update) -> list[Term]:
    """The distinct terms, without those that a max passed over, or exponents like the 2 in γ^2."""
    powers = {after.symbol for one, after in pairwise(update.pieces) if one.symbol.endswith("^")}
    numbered = (piece for piece in update.pieces if "{}" in piece.working)
    pairs = zip(_all_terms(update), numbered, strict=False)
    terms = dict.fromkeys(term for term, piece in pairs if not piece.is_passed_over)
    return [term for term in terms if not (term.symbol in powers and term.symbol.isdigit())]


def _weight(update: Update, symbol: str) -> float | None:
    """How far the result moves when that term grows by 1."""
    terms, function = _all_terms(update), as_function(update.working)
    if function is None or symbol not in (term.symbol for term in terms):
        return None
    try:
        return function([t.value + (t.symbol == symbol) for t in terms]) - function(update.numbers)
    except ArithmeticError:
        return None


def _is_among(term: Term, others: list[Term], test: Callable[[Term, Term], bool]) -> bool:
    return any(test(term, other) for other in others)


def _is_the_same(one: Term, other: Term) -> bool:
    return one.symbol == other.symbol and _close(one.value, other.value)


def _may_stand_for(one: Term, other: Term) -> bool:
    """Names are the student's own, so only the number and the cells that it came from count."""
    same_cells = one.read == other.read or not (one.read and other.read)
    return same_cells and _close(one.value, other.value)


def _close(one: float | None, other: float | None) -> bool:
    if one is None or other is None:
        return False
    return isclose(one, other, rel_tol=1e-6, abs_tol=1e-12)
