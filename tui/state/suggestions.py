"""Values worth trying, for an experiment that varies a setting."""

from rl_core.numbers import looks_like_a_number, parse_number
from rl_core.settings import Setting

_USUAL = {
    "alpha": "0.05,0.1,0.2,0.4,0.8",
    "epsilon": "0,0.03,0.1,0.3,1",
    "lambda": "0,0.2,0.4,0.6,0.8,0.9",
    "planning": "0,2,5,10,20",
    "bonus": "0,0.0001,0.001,0.01",
    "r_plus": "0.5,1,2,4,8",
    "noise": "0,0.1,0.2,0.3,0.4",
    "discount": "0.5,0.7,0.9,0.95,0.99",
}


def suggested_values(setting: Setting, now: str) -> str:
    """All of its words, its usual numbers, or else halves and doubles of what it is now."""
    if setting.choices:
        return ",".join(setting.choices)
    middle = parse_number(now) if looks_like_a_number(now) else 0
    numbers = [middle * 2**power for power in range(-2, 3)]
    if not middle:
        numbers = [0, *(setting.step * 2**power for power in range(4))]
    around = [str(round(n)) if setting.whole else f"{n:.6g}" for n in sorted(numbers)]
    for texts in (_USUAL.get(setting.name, "").split(","), around):
        if allowed := [text for text in dict.fromkeys(texts) if setting.allows(text)]:
            return ",".join(allowed)
    return now
