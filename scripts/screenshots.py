"""Draws the pictures in docs/ from the app's own screens. Run by `make pictures`."""

from pathlib import Path

import matplotlib
from PIL import Image, ImageDraw, ImageFont

from tui.engine.worker_process import WorkerProcess
from tui.flags.screen_flags import parse_screen
from tui.keys.bindings import ACTIONS
from tui.lab.key_lookup import Keymap
from tui.lab.lab import Lab
from tui.render.theme import Abilities, rich_colour, theme_for
from tui.screen.whole_screen import draw

PICTURES = {
    "update": "4x3 --learner td --trials 30 --move 3",
    "why": "shortcut-maze --learner dyna-q:alpha=1 --trials 300 --view why",
    "side-by-side": "cliff --learner q-learning --learner sarsa --trials 500 --chart return",
}
ANIMATION = [
    # Flags, and the seconds for which that screen stays.
    *((f"4x3 --learner q-learning --seed 8 --trials {n}", 0.45) for n in (0, 1, 2, 4, 7, 12, 20)),
    *((f"4x3 --learner q-learning --seed 8 --trials 40 --move {n}", 1.3) for n in range(1, 5)),
    *(
        (PICTURES["side-by-side"].replace("500", str(n)), 3.5 if n == 500 else 0.5)
        for n in (1, 5, 15, 40, 100, 250, 500)
    ),
]
DOCS = Path(__file__).parent.parent / "docs"
WIDTH, HEIGHT = 14, 27
FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
PLAIN, BOLD = (ImageFont.truetype(FONTS / f"DejaVuSansMono{f}.ttf", 23) for f in ("", "-Bold"))


def picture(words):
    lab = Lab(parse_screen(words.split()), Keymap(ACTIONS, {}), WorkerProcess())
    while lab.wait() is not None:
        lab.work(patience=1)
    lab.close()
    canvas = draw(lab, 80, 24, theme_for(Abilities(), light=False))
    image = Image.new("RGB", (82 * WIDTH, 25 * HEIGHT), rgb(canvas.theme.text.bg))
    pen = ImageDraw.Draw(image)
    for row, (characters, inks) in enumerate(zip(canvas.characters, canvas.inks, strict=True)):
        for column, (character, ink) in enumerate(zip(characters, inks, strict=True)):
            x, y = (column + 1) * WIDTH, row * HEIGHT + HEIGHT // 2
            fg, bg = (ink.bg, ink.fg) if ink.reverse else (ink.fg, ink.bg)
            pen.rectangle((x, y, x + WIDTH, y + HEIGHT), fill=rgb(bg))
            pen.text((x, y), character, font=BOLD if ink.bold else PLAIN, fill=rgb(fg))
    return image


def rgb(colour):
    return tuple(rich_colour(colour).get_truecolor())


if __name__ == "__main__":
    for name, words in PICTURES.items():
        picture(words).save(DOCS / f"{name}.png", optimize=True)
    first, *rest = (picture(words) for words, _ in ANIMATION)
    milliseconds = [round(1000 * seconds) for _, seconds in ANIMATION]
    first.save(
        DOCS / "learning.gif", save_all=True, append_images=rest, duration=milliseconds, loop=0
    )
