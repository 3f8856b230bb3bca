"""Numbers for small rooms."""

import math
from functools import lru_cache

from rl_core.numbers import fixed


@lru_cache(maxsize=4096)  # most cells are as they were in the last frame
def fitted(number: float, room: int, digits: int = 3) -> str:
    """As many of the decimals as fit, then thousands as k, then only the sign."""
    texts = [fixed(number, n) for n in range(digits, 0, -1)]
    if abs(number) < 1:
        texts = [form for text in texts for form in (text, text.replace("0.", ".", 1))]
    texts.append(fixed(number, 0))
    if math.isfinite(number) and abs(number) >= 1000:
        texts += [f"{number / 1e3:.0f}k", f"{number / 1e6:.0f}M"][int(abs(number) >= 1e6) :]
    return next((text for text in texts if len(text) <= room), "-" if number < 0 else "+")
