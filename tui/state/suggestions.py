"""Values worth trying, for an experiment that varies a setting."""

from rl_core.numbers import looks_like_a_number, parse_number
from rl_core.settings import Setting


def suggested_values(setting: Setting, now: str) -> str:
    """All of its words, its usual numbers, or else halves and doubles of what it is now."""
    if setting.choices:
        return ",".join(setting.choices)
    middle = parse_number(now) if looks_like_a_number(now) else 0
    numbers = [middle * 2**power for power in range(-2, 3)]
    if not middle:
        numbers = [0, *(setting.step * 2**power for power in range(4))]
    around = [str(round(n)) if setting.whole else f"{n:.6g}" for n in sorted(numbers)]
    for texts in (setting.worth_trying.split(","), around):
        if allowed := [text for text in dict.fromkeys(texts) if setting.allows(text)]:
            return ",".join(allowed)
    return now
