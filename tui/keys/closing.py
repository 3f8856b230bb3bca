"""What Escape and q close, and in which order."""

from tui.keys.editor import leave_world
from tui.state.lab import Lab
from tui.state.layers import Editor
from tui.state.settings import Settings


def close_layer(lab: Lab) -> bool:
    """Close the topmost thing that is open. False if nothing is."""
    scenario = lab.scenario
    if lab.layers:
        top = lab.layers[-1]
        if isinstance(top, Settings) and top.typing:
            top.cancel()
        elif isinstance(lab.layers.pop(), Editor):
            lab.change(cursor=None)
    elif scenario.experiment:
        lab.change(experiment=0)
    elif scenario.driving:
        lab.change(driving=False)
    elif scenario.cursor:
        lab.change(cursor=None)
    else:
        return False
    return True


def escape(lab: Lab) -> None:
    if close_layer(lab):
        return
    if lab.player.playing:
        lab.pause()
    elif lab.tour and lab.tour.showing:
        lab.tour.put_caption_away()


def close_or_quit(lab: Lab) -> None:
    if not close_layer(lab):
        leave_world(lab, lambda: lab.requests.append("quit"))
