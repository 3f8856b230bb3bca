"""ASCII for every glyph that gridlab draws."""

_PLAIN = str.maketrans(
    {
        **dict(zip("↑→↓←↗↘↙↖○", "^>v</\\LFo", strict=True)),
        **dict.fromkeys("┌┐└┘├┤┬┴┼╭╮╰╯┏┓┗┛┣┫┳┻╋╔╗╚╝", "+"),
        **dict.fromkeys("│┃║┊", "|"),
        **dict(zip("⇧⇨⇩⇦⇗⇘⇙⇖", "^>v</\\LF", strict=True)),
        **dict(zip("▲▶▼◀△▷▽◁▴▸▾◂●", "^>v<^>v<^>v<o", strict=True)),
        **dict(zip("★☆✕┅┇↔↕", "GgX~:-|", strict=True)),
        **dict.fromkeys("─━╌┄╴╶–—−", "-"),
        **dict.fromkeys("█▓▒░", "#"),
        **dict.fromkeys("·…", "."),
        **{"═": "=", "•": "o", "×": "*", "≈": "~", "◆": "*"},
        **{"α": "alpha", "γ": "gamma", "ε": "eps", "π": "pi", "Σ": "sum", "±": "+-"},
        **{"β": "beta", "δ": "delta", "θ": "theta", "λ": "lambda"},
        **{"κ": "kappa", "τ": "tau", "√": "sqrt "},
    }
)


def to_ascii(text: str) -> str:
    """Anything else, such as an accent in a user's file, becomes a question mark."""
    return text if text.isascii() else text.translate(_PLAIN).encode("ascii", "replace").decode()
