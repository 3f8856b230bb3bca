"""Draws the pictures in docs/ from the app's own screens. Run by `make pictures`."""

from pathlib import Path

import matplotlib
from PIL import Image, ImageDraw, ImageFont

from tui.draw.abilities import Abilities
from tui.draw.screen import draw
from tui.draw.theme import rich_colour, theme_for
from tui.flags.of_screen import parse_screen
from tui.keys.actions import ACTIONS
from tui.state.keymap import Keymap
from tui.state.lab import Lab

PICTURES = {
    "screen": "4x3 --learner active-adp --trials 30 --move 3 --seed 1",
    "side-by-side": "4x3-walk --learner lms --learner td --learner adp --trials 100 --seed 3",
}
WIDTH, HEIGHT = 16, 32
FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
PLAIN, BOLD = (ImageFont.truetype(FONTS / f"DejaVuSansMono{f}.ttf", 26) for f in ("", "-Bold"))
BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))


def paint(pen, x, y, character, ink):
    """Blocks and braille are drawn as shapes, as most terminals do."""
    fg, bg = (tuple(rich_colour(colour).get_truecolor()) for colour in ink[:2])
    fg, bg = (bg, fg) if ink.reverse else (fg, bg)
    pen.rectangle((x, y, x + WIDTH, y + HEIGHT), fill=bg)
    if character == "▄":
        pen.rectangle((x, y + HEIGHT // 2, x + WIDTH, y + HEIGHT), fill=fg)
    elif "\u2800" <= character <= "\u28ff":
        for bit, (across, down) in enumerate(BRAILLE_DOTS):
            if ord(character) >> bit & 1:
                pen.circle((x + 4 + 8 * across, y + 4 + 8 * down), 2.5, fill=fg)
    else:
        pen.text((x, y), character, font=BOLD if ink.bold else PLAIN, fill=fg)


def picture(words):
    lab = Lab(parse_screen(words.split()), Keymap(ACTIONS, {}))
    while lab.wait() is not None:
        lab.work()
    canvas = draw(lab, 80, 24, theme_for(Abilities(), light=False))
    margin = tuple(rich_colour(canvas.theme.text.bg).get_truecolor())
    image = Image.new("RGB", (82 * WIDTH, 25 * HEIGHT), margin)
    pen = ImageDraw.Draw(image)
    for y, (characters, inks) in enumerate(zip(canvas.characters, canvas.inks, strict=True)):
        for x, (character, ink) in enumerate(zip(characters, inks, strict=True)):
            paint(pen, (x + 1) * WIDTH, y * HEIGHT + HEIGHT // 2, character, ink)
    return image


if __name__ == "__main__":
    for name, words in PICTURES.items():
        picture(words).save(Path(__file__).parent.parent / "docs" / f"{name}.png", optimize=True)
