"""Figures of a grid: their shapes, each format, and the flags."""

import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import click
import numpy as np
import pytest

import rl_core
from rl_core import InputError, load_world
from tests.helpers import EXAMPLE, some, varied_world
from tui.cli.commands import gridlab
from tui.figures import figure_contents, figure_files
from tui.figures.figure_contents import Look
from tui.figures.shapes import Line, Pixels, Polygon, Text, width_of
from tui.figures.tikz_output import as_tikz, escaped
from tui.render.board import Board
from tui.render.theme import paper_theme
from tui.render.views import VIEWS

LIGHT = paper_theme(light=True)
ODD_TITLE = r"100% $x_1^2$ & <b>{a} \input{b} #1"
needs_matplotlib = pytest.mark.skipif(
    not figure_files.has_matplotlib(), reason="needs the plot extra"
)


def command(line, *more):
    gridlab.main([*line.split(), *more], standalone_mode=False)


def all_of(kind, drawing):
    return [shape for shape in drawing.shapes if isinstance(shape, kind)]


def texts(drawing):
    return [text.text for text in all_of(Text, drawing)]


def solved(name, **look):
    world = load_world(name)
    return figure_contents.of_solution(rl_core.evaluate(world), Look(**look))


def svg_texts(path):
    return [text.text for text in ElementTree.parse(path).iterfind(".//{*}text")]


def test_each_utility_stands_in_its_cell_on_its_colour():
    drawing, truth = solved("4x3"), rl_core.solve("4x3")
    at = {text.text: text.at for text in all_of(Text, drawing)}
    assert at["0.812"][0] == at["0.705"][0] < at["0.388"][0] == at["+1"][0]
    assert at["0.812"][1] > at["0.705"][1] == at["0.388"][1]
    board = Board(load_world("4x3"))
    board.show_solution(truth)
    ink = board.scale.ink_of(LIGHT, truth.u[truth.model.state((1, 1))])
    (x, y), under = at["0.705"], set()
    for corners, fill, _, _ in all_of(Polygon, drawing):
        if corners[0][0] < x < corners[2][0] and corners[0][1] < y < corners[2][1]:
            under.add(fill)
    assert under == {ink.bg}


@pytest.mark.parametrize(("name", "moves"), [("4x3", 5), ("cliff", 13), ("windy", 15)])
def test_the_route_is_one_line_that_crosses_no_number(name, moves):
    drawing = solved(name)
    (route,) = (
        line
        for line in all_of(Line, drawing)
        if line.colour == LIGHT.route.on_dark and line.points[2:]
    )
    assert f"route: {moves} moves" in texts(drawing) and len(route.points) > moves
    for text in some(
        each for each in all_of(Text, drawing) if re.fullmatch(r"−?\d+\.\d+", each.text)
    ):
        reach = np.array([width_of(text.text, text.size), text.size]) / 2
        for ends in pairwise(route.points):
            low, high = np.sort(ends, axis=0)
            assert (low > text.at + reach).any() or (high < text.at - reach).any()


def test_a_title_says_what_is_shown_and_the_settings_are_small_print():
    run = rl_core.start("cliff", "sarsa:alpha=0.5").advance(500)
    shown, hidden = (texts(figure_contents.of_run(run, Look(hide_truth=h))) for h in (False, True))
    assert shown[0] == "SARSA in the cliff world, after 500 trials"
    assert shown[1].endswith("17 moves; the optimal one, 13 moves") and "13" not in hidden[1]
    assert (
        shown[-1].startswith("alpha 0.5, epsilon 0.1; step reward −1") and "policy" not in shown[-1]
    )
    assert texts(solved("4x3"))[0] == "The optimal policy in the 4x3 world"
    assert texts(solved("corners", view="greedy"))[0] == "A random walk in the corners world"
    assert texts(solved("corners", hide_truth=True))[-1].endswith("policy random")


def test_the_q_view_has_each_actions_value_on_its_side():
    at = {text.text: text.at for text in all_of(Text, solved("4x3", view="q"))}
    assert at["−0.74"][1] > at["0.39"][1] > at["0.37"][1]  # up, left and down in (4,1)
    assert at["0.39"][0] < at["0.21"][0]


@pytest.mark.parametrize("view", figure_contents.VIEWS_OF_A_SOLUTION)
def test_an_exams_grid_gives_nothing_away(view):
    world = load_world("4x3")
    look = Look(view, title="Question 1", hide_truth=True)
    one, other = (
        figure_contents.of_solution(rl_core.solve(each), look)
        for each in (world, world.with_settings(step_reward=-2))
    )
    assert one == other
    assert set(texts(one)) == {"Question 1", "+1", "−1", "exit", "S", *"1234"}


def test_an_exams_q_view_names_each_action_of_a_world_without_a_map():
    shown = texts(solved("racing-car", view="q", hide_truth=True))
    assert shown.count("slow") == shown.count("fast") == 2


def test_a_hidden_truth_leaves_a_learner_its_estimates():
    run = rl_core.start("4x3", "td").advance(30)
    shown, hidden = (texts(figure_contents.of_run(run, Look(hide_truth=h))) for h in (False, True))
    assert {"0.803", "(0.812)", "TD in the 4x3 world, after 30 trials"} <= set(shown)
    assert "0.803" in hidden and "(0.812)" not in hidden


@pytest.mark.parametrize("seed", range(12))
def test_every_view_of_any_world_stays_on_its_page(seed):
    learner = ("td", "sarsa-lambda", "reinforce", "active-adp", "value-iteration", "linear-q")
    size = ((None, None), (14, 9), (40, 3))[seed // 2 % 3]
    run = rl_core.start(varied_world(seed, *size), learner[seed % 6]).advance(2)
    for view in (*VIEWS, *run.spec.layers):
        drawing = figure_contents.of_run(run, Look(view))
        points = [text.at for text in all_of(Text, drawing)]
        points += [corner for polygon in all_of(Polygon, drawing) for corner in polygon.corners]
        assert all(0 < x < drawing.width and 0 < -y < drawing.height for x, y in some(points))
        assert as_tikz(drawing).isascii()


def test_a_large_world_is_a_few_shapes_and_its_goal_can_be_found():
    drawing = solved("open:120x100", view="q")
    (pixels,) = all_of(Pixels, drawing)
    assert pixels.indices.shape == (100, 120) and len(drawing.shapes) < 150
    goal = next(each for each in all_of(Polygon, drawing) if each.fill == LIGHT.goal.bg)
    assert goal.corners[1][0] - goal.corners[0][0] > 1.5 * pixels.side
    assert "too many cells for numbers" in texts(drawing)


def test_the_numbers_view_grows_sooner_than_drop_them():
    assert (
        len(texts(solved("open:30x20")))
        < 50
        < 600
        < len(texts(solved("open:30x20", view="numbers")))
    )


def test_tex_needs_no_matplotlib():
    script = (
        "import sys; sys.modules['matplotlib'] = sys.modules['PIL'] = None\n"
        "from tui.cli import main; main()"
    )
    words = [sys.executable, "-c", script, "solve", "4x3", "--plot"]
    assert subprocess.run([*words, "f.tex"], capture_output=True).returncode == 0
    assert "0.812};" in Path("f.tex").read_text()
    refused = subprocess.run([*words, "f.png"], capture_output=True, text=True)
    assert refused.returncode == 2 and "plot extra" in refused.stderr and not refused.stdout


def test_tex_obeys_nothing_in_a_title():
    commands = set(re.findall(r"\\[a-zA-Z]+", escaped(ODD_TITLE + "\n^^5c γ 漢")))
    assert commands == {r"\texttt", r"\char", r"\gamma", r"\letter"}
    assert escaped("5% a_b--c") == r"5\% a\_b-{}-{}c"
    tex = as_tikz(solved("4x3", title=ODD_TITLE))
    assert escaped(ODD_TITLE) in tex and tex.count("{") == tex.count("}")


@needs_matplotlib
@pytest.mark.parametrize(
    "line", ["solve 4x3", "train 4x3 --learner td --trials 2", "compare 4x3 --learner td --runs 2"]
)
def test_a_title_replaces_the_settings_and_stays_text(line, monkeypatch):
    import matplotlib

    monkeypatch.setitem(matplotlib.rcParams, "text.usetex", True)
    command(f"{line} --plot f.svg --title", ODD_TITLE)
    assert ODD_TITLE in svg_texts("f.svg") and "step reward" not in Path("f.svg").read_text()


@needs_matplotlib
@pytest.mark.parametrize(("name", "start"), [("f.png", b"\x89PNG"), ("f.PDF", b"%PDF")])
def test_the_name_picks_the_format_and_the_text_is_still_printed(name, start, capsys):
    command(f"solve 4x3 --plot {name}")
    assert Path(name).read_bytes().startswith(start) and "0.812" in capsys.readouterr().out


def test_a_students_learner_and_a_layer_can_be_drawn():
    command("train 4x3 --trials 3 --plot own.tex --learner", EXAMPLE)
    command("train 4x3 --learner td-lambda --trials 3 --view trace --plot trace.tex")
    assert "after 3 trials" in Path("own.tex").read_text()
    assert "{trace 0}" in Path("trace.tex").read_text()


@pytest.mark.parametrize(("learner", "trials"), [("td", 500), ("value-iteration", 500), ("td", 1)])
def test_an_animation_runs_from_the_beginning_to_the_same_end(learner, trials):
    end = rl_core.start("4x3", learner).advance(trials)
    frames = figure_contents.of_learning(rl_core.start("4x3", learner), end, Look())
    assert texts(frames[0])[0].endswith(f"after 0 {end.unit}s")
    still = texts(figure_contents.of_run(end, Look()))
    assert {still[0], *some(re.findall(r"\d\.\d{3}", " ".join(still)))} <= {
        text.strip("()−") for text in texts(frames[-1])
    }
    assert len(frames) == (end.moves + 1 if trials == 1 else min(end.trials + 1, 40))


def test_an_animations_colours_keep_their_meaning():
    end = rl_core.start("4x3", "td").advance(30)
    frames = figure_contents.of_learning(rl_core.start("4x3", "td"), end, Look("visits"))
    assert len({texts(frame)[texts(frame).index("visits 0") + 1] for frame in frames}) == 1


@needs_matplotlib
def test_a_gif_has_a_frame_for_each_sweep():
    from PIL import Image

    command("train 4x3 --learner value-iteration --trials 3 --plot f.gif")
    with Image.open("f.gif") as gif:
        assert gif.n_frames == 4


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--plot f.jpg", "must end in .png, .svg, .pdf, .tex or .gif"),
        ("--plot nowhere/f.tex", "cannot write in nowhere"),
        ("--plot folder.tex", "is a folder"),
        ("--plot f.tex --view visit", "did you mean 'visits'"),
        ("--view q", "needs --plot"),
        ("--title T", "needs --plot"),
        ("--hide-truth", "needs --plot"),
    ],
)
def test_a_bad_figure_is_refused_before_any_learning(flags, words, monkeypatch):
    Path("folder.tex").mkdir()
    monkeypatch.delattr(rl_core.Run, "advance")
    with pytest.raises((InputError, click.UsageError), match=re.escape(words)):
        command(f"train 4x3 --learner td --trials 5 {flags}")


@pytest.mark.parametrize(
    ("flags", "words"),
    [("--plot f.gif", "gridlab train"), ("--plot f.tex --view error", "of a learner")],
)
def test_solve_has_no_learning_to_draw(flags, words):
    with pytest.raises(InputError, match=words):
        command(f"solve 4x3 {flags}")


FORMATS = ["tex", *(pytest.param(s, marks=needs_matplotlib) for s in ("png", "svg", "pdf", "gif"))]


@pytest.mark.parametrize("suffix", FORMATS)
def test_only_a_figure_that_gridlab_drew_and_nobody_changed_is_replaced(suffix):
    path = Path(f"exam.{suffix}")
    path.touch()
    drawn = []
    for step_reward in (-1, -2):
        command(f"train 4x3 --learner td --trials 0 --step-reward {step_reward} --plot {path}")
        drawn.append(path.read_bytes())
    assert drawn[0] != drawn[1]
    for theirs, cause in [
        (b"Question 1", "not marked as gridlab's"),
        (drawn[1] + b"% mine", "has been changed"),
        (drawn[1][:20] + b"?" + drawn[1][21:], "has been changed"),
    ]:
        path.write_bytes(theirs)
        with pytest.raises(InputError, match=cause):  # or these trials would take a day
            command(f"train 4x3 --learner td --trials 10000000000 --plot {path}")
        assert path.read_bytes() == theirs


@needs_matplotlib
def test_curves_and_pictures_from_python_leave_a_users_file_alone():
    Path("exam.svg").write_text("mine")
    for draw in (
        lambda: command("compare 4x3 --learner td --trials 10000000 --plot exam.svg"),
        lambda: load_world("4x3").plot("exam.svg"),
        lambda: load_world("4x3").plot().save("exam.svg"),
        lambda: figure_files.save([solved("4x3")], Path("exam.svg")),
    ):
        with pytest.raises(InputError, match="there already"):
            draw()
    assert Path("exam.svg").read_text() == "mine"


@needs_matplotlib
def test_the_checksum_is_a_comment_that_other_programs_read():
    from PIL import Image

    command("solve 4x3 --plot a.png")
    with Image.open("a.png") as image:
        assert image.text["Comment"].startswith("gridlab sha256 ")
    with Image.open("a.png") as image:
        image.verify()


def test_an_interrupted_write_leaves_the_old_figure(monkeypatch):
    command("solve 4x3 --plot a.tex")
    before, write = Path("a.tex").read_bytes(), Path.write_bytes

    def half(path, content):
        write(path, content[:100])
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", half)
    with pytest.raises(KeyboardInterrupt):
        load_world("cliff").plot("a.tex")
    assert Path("a.tex").read_bytes() == before and list(Path().iterdir()) == [Path("a.tex")]


@needs_matplotlib
@pytest.mark.parametrize("line", ["solve 4x3", "compare 4x3 --learner td --trials 10000000"])
def test_a_title_past_its_limit_is_refused_and_not_cut(line):
    with pytest.raises(InputError, match="401 characters, and 400 fit"):
        command(f"{line} --plot a.svg --title {'x' * 401}")


def test_a_runs_figure_has_the_settings_that_it_began_with():
    command("train 4x3 --learner td --trials 3 --change 2:step_reward=-1 --plot a.tex")
    assert "step reward $-$0.04" in Path("a.tex").read_text()
    assert "later step reward $-$1" in Path("a.tex").read_text()
