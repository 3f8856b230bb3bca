"""Numbers as people type them, and as they are shown."""

import math
import re
from fractions import Fraction

from rl_core.errors import InputError, quoted

LARGEST = 1e9
MINUS_SIGNS = str.maketrans(dict.fromkeys("−–—‐‑", "-"))
NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_FRACTION = re.compile(r"([+-]?\d{1,9})/(0*[1-9]\d{0,8})")


def parse_number(value: object, decimal_commas: bool = False) -> float:
    """A finite number, from a number or from text such as `+1`, `−0.04`, `0,5` or `2/3`."""
    text = str(value).strip().translate(MINUS_SIGNS)
    if fraction := _FRACTION.fullmatch(text):
        return int(fraction[1]) / int(fraction[2])
    if not NUMBER.fullmatch(text):
        raise InputError(f"{quoted(value)} is not a finite number")
    if _THOUSANDS.fullmatch(text) and not decimal_commas:
        raise InputError(
            f"{quoted(text)} is ambiguous; write {text.replace(',', '')} "
            f"or {text.replace(',', '.')}"
        )
    number = float(text.replace(",", "."))
    if abs(number) > LARGEST:
        raise InputError(f"{quoted(value)} is past the limit of {LARGEST:,.0f}")
    return number + 0.0  # -0.0 becomes 0.0


def looks_like_a_number(text: str) -> bool:
    """Whether it is meant as one, even if `parse_number` refuses it."""
    text = text.strip().translate(MINUS_SIGNS)
    return bool(NUMBER.fullmatch(text) or _FRACTION.fullmatch(text))


def has_decimal_comma(text: str) -> bool:
    """Whether this is a number with a comma that cannot be marking thousands."""
    text = text.translate(MINUS_SIGNS)
    return "," in text and bool(NUMBER.fullmatch(text)) and not _THOUSANDS.fullmatch(text)


def is_the_same(one: float, other: float, margin: float = 1e-12) -> bool:
    """Whether two numbers are equal but for rounding. Two NaNs are the same."""
    if isinstance(one, complex):  # as a negative number to a fractional power is
        return False
    both_nan = math.isnan(one) and math.isnan(other)
    return both_nan or math.isclose(one, other, abs_tol=margin)


def exact(number: float, sign: bool = False) -> str:
    """The shortest text that reads back as the same number."""
    text = repr(float(number)).removesuffix(".0")
    return f"+{text}" if sign and number > 0 else text


def fixed(number: float, digits: int = 3) -> str:
    """A number to so many decimals, unless it is huge or infinite."""
    if math.isinf(number):
        return "+inf" if number > 0 else "-inf"
    if abs(number) > 1e308:  # the solver gives the largest float for anything larger
        return ">1e308" if number > 0 else "<-1e308"
    return f"{number:z.{digits}f}" if abs(number) < 1e7 else f"{number:.{max(digits - 1, 2)}e}"


def brief(number: float, digits: int = 3) -> str:
    """Like `fixed`, without trailing zeros."""
    text = fixed(number, digits)
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def written(number: float) -> str:
    """As a decimal if that ends soon, or else as a fraction such as 10/11, for a sheet."""
    if is_exactly(text := brief(number, 6), number):
        return text
    fraction = str(Fraction(number).limit_denominator(100_000))
    return fraction if is_exactly(fraction, number) else f"{number:.10g}"


def is_exactly(text: str, number: float) -> bool:
    return math.isclose(Fraction(text), number, rel_tol=1e-13, abs_tol=1e-14)
