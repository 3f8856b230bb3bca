"""The manual's examples run, and print what it says that they do.

A block whose first line is `# name.ext` is saved as that file. An `output` block is an excerpt of
what the example before it prints, or of the screen that its last command opens.
"""

import re
import shlex
from itertools import pairwise
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.helpers import ROOT, patient, some
from tests.terminal import Terminal
from tui.cli.commands import gridlab
from tui.storage.preferences import load_preferences

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
WITHOUT_EXAMPLES = ("architecture.md", "performance.md", "terminals.md")
FILE = re.compile(r"# ([\w/-]+\.\w+)\n")
HEADLESS = ("solve", "train", "compare", "worlds", "learners", "worksheet", "check")


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL)


def examples(page):
    """Its blocks of commands and of Python, other than files, each with the lines that it shows."""
    return [
        (language, text, lines_of(following) if kind == "output" else [])
        for (language, text), (kind, following) in pairwise([*blocks(page), ("", "")])
        if language in ("sh", "python") and not FILE.match(text)
    ]


def lines_of(excerpt):
    return [line.strip() for line in excerpt.splitlines() if line.strip() not in ("", "...")]


def save_files(page):
    for _, text in blocks(page):
        if named := FILE.match(text):
            Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(named[1]).write_text(text[named.end() :])


def run(line, on_screen=()):
    """What the command prints, or the screen that it opens."""
    program, *words = shlex.split(line, comments=True)
    assert program == "gridlab"
    if words and words[0] in HEADLESS:
        done = CliRunner().invoke(gridlab, words, prog_name="gridlab", catch_exceptions=False)
        fails_check = words[0] == "check" and " fails: " in done.stdout
        assert done.exit_code == int(fails_check) and done.stdout, done.stderr
        return done.stdout
    with Terminal(patient(*words)) as terminal:
        for text in ("paused", *on_screen):
            terminal.wait_for(text)
        screen = terminal.text
        terminal.send("\x03")
        assert terminal.wait_for_exit() == 0
    return screen


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if examples(page) or page.name not in WITHOUT_EXAMPLES],
    ids=lambda page: page.name,
)
def test_examples_run(page, capsys):
    assert examples(page), "no example was found; if none is meant, add it to WITHOUT_EXAMPLES"
    save_files(page)
    names = {}
    for language, text, shown in examples(page):
        if language == "python":
            exec(text, names)
            printed = capsys.readouterr().out
        else:
            *first, last = text.splitlines()
            printed = "".join([*map(run, first), run(last, on_screen=shown)])
        for line in shown:
            assert line in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_excerpt_follows_an_example(page):
    excerpts = [text for language, text in blocks(page) if language == "output"]
    assert len(excerpts) == sum(bool(shown) for *_, shown in examples(page))


def test_the_example_of_preferences_is_read():
    save_files(ROOT / "docs" / "terminals.md")
    assert load_preferences().keys["play"] == ["P"]
    run("gridlab")


@pytest.mark.parametrize("file", sorted((ROOT / "examples").glob("*.py")), ids=lambda f: f.name)
def test_an_example_file_runs(file):
    assert file.stem in run(f"gridlab compare 4x3 --learner {shlex.quote(str(file))} --runs 2")


def test_links_lead_somewhere():
    link = re.compile(r"\]\(([^)#]*)(?:#([\w-]+))?\)")
    links = [(page, *found) for page in PAGES for found in link.findall(page.read_text())]
    for page, path, anchor in some(links):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text().lower()


@pytest.mark.parametrize(
    "command",
    some(re.findall(r"\| `(gridlab .*)` \|", (ROOT / "docs" / "tours.md").read_text())),
    ids=lambda c: c[-11:],
)
def test_the_command_for_each_figure_runs(command):
    run(re.sub(r"--runs \d+", "--runs 2", command))
    assert len(list(Path().glob("*.png"))) == ("--plot" in command)
