"""A table of utilities to start a learner from, laid out like the map."""

import numpy as np

from rl_core.arrays import Floats
from rl_core.errors import InputError, located
from rl_core.files.text import Source, read_text, table_rows
from rl_core.numbers import parse_number
from rl_core.world import World

_BLANKS = ("", ".", "_", "#")


def load_utilities(path: Source, world: World) -> Floats:
    """Rows from the top. A blank, `.` or `#` counts as 0."""
    text = read_text(path)
    with located(str(path)):
        rows = table_rows(path, text)
        if len(rows) != world.height:
            raise InputError(f"the table has {len(rows)} rows, and the map {world.height}")
        table = np.zeros((world.height, world.width))
        for row, (line, words) in enumerate(rows):
            if len(words) != world.width:
                raise InputError(
                    f"line {line}: this row has {len(words)} cells, and the map {world.width}; "
                    "write # for a wall"
                )
            with located(f"line {line}"):
                table[row] = [0.0 if word in _BLANKS else parse_number(word) for word in words]
        return table
