"""`.plot()`, and that the core loads no drawing without it."""

import subprocess
import sys
from pathlib import Path

import pytest

import rl_core
from rl_core import InputError


def python(script):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_the_core_loads_no_drawing_until_it_is_asked_to_plot():
    script = """
import sys, rl_core
truth = rl_core.solve("4x3")
results = truth, truth.world, rl_core.train("4x3", "td", 2), rl_core.compare("4x3", ["td"], 2, 2)
repr(results)
print(sorted({"tui", "matplotlib", "rich", "PIL"} & set(sys.modules)))
"""
    assert python(script) == "[]"


def test_without_matplotlib_a_notebook_shows_text_and_tex_still_works():
    script = """
import sys, rl_core
sys.modules["matplotlib"] = None
world = rl_core.load_world("4x3")
world.plot("map.tex")
try:
    world.plot("map.png")
except rl_core.InputError as error:
    print(world._repr_png_(), error)
"""
    assert python(script).startswith("None map.png: this needs matplotlib")
    assert "tikzpicture" in Path("map.tex").read_text()


@pytest.mark.parametrize(
    ("make", "look", "words"),
    [
        (lambda: rl_core.load_world("4x3"), {}, "exit"),
        (lambda: rl_core.solve("4x3"), {"view": "q"}, "true Q"),
        (lambda: rl_core.solve("4x3-walk"), {}, "Under the optimal policy"),
        (lambda: rl_core.evaluate("4x3-walk"), {}, "all as likely"),
        (lambda: rl_core.train("4x3", "td", 30), {}, "(0.812)"),
        (lambda: rl_core.start("4x3", "td-lambda").advance(2), {"view": "trace"}, "trace 0"),
        (lambda: rl_core.compare("4x3", ["td"], 2, 3, seed=5), {}, "of 3 trials, seeds 5 to 6"),
        (lambda: rl_core.compare("4x3", ["td"], 2, 3, vary={"alpha": [0.1, 0.2]}), {}, "bars"),
    ],
)
def test_each_result_can_be_saved_and_shown(make, look, words):
    pytest.importorskip("matplotlib")
    picture = make().plot("f.svg", title="Mine", **look)
    assert words in Path("f.svg").read_text() and ">Mine<" in Path("f.svg").read_text()
    assert picture._repr_png_().startswith(b"\x89PNG")


def test_a_notebook_shows_a_world_as_a_picture():
    pytest.importorskip("matplotlib")
    assert rl_core.load_world("cliff")._repr_png_().startswith(b"\x89PNG")


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="unknown view"):
        rl_core.train("4x3", "td", 1).plot(view="nothing")
    with pytest.raises(InputError, match="must end in"):
        rl_core.solve("4x3").plot("f.jpg")
    with pytest.raises(InputError, match="did you mean 'regret'"):
        rl_core.compare("4x3", ["sarsa"], 2, 2).plot(metrics="regrets")
