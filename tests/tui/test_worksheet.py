"""A key is right only if the sheet alone leads to it."""

import re
from fractions import Fraction
from pathlib import Path

import pytest
from click import ClickException

from rl_core import LEARNERS, InputError
from tests.helpers import EXAMPLE, SET_AS_SHEETS, SET_AS_SWEEPS, some
from tests.tui.calculator import Student, tables, to_decimals
from tui.cli.commands import gridlab
from tui.homework.arithmetic import rounded, written

VARIANTS = (
    "td:alpha=0.5",
    "lms:visits=first,alpha=0.1",
    "n-step-td:n=2",
    "td-lambda:traces=replacing,lambda=0.8",
    "expected-sarsa:explore=softmax",
    "q-learning:explore=optimistic",
    "monte-carlo:visits=every",
    "n-step-sarsa:n=2",
    "off-policy-mc:weights=ordinary,epsilon=0.4",
    "exploring-q:k=0.5,alpha=0.5",
    "q-learning:alpha=max(0.2,0.8*0.9^n)",
    "linear-td:features=blocks,alpha=1/n",
    "linear-q:features=distance",
    "reinforce:baseline=true,beta=1/n",
)


def write(command, out="out"):
    gridlab.main(["worksheet", *command.split(), "--out", out], standalone_mode=False)
    return {path.name: path.read_text("utf-8") for path in sorted(Path(out).iterdir())}


def calculated(working):
    exact = re.sub(r"[\d.]+(e-\d+)?", r"Fraction('\g<0>')", working.replace("^", "**"))
    return eval(exact.translate(str.maketrans("×[]", "*()")))


def answers_in(key, unit="Move"):
    """An answer takes a row for each line of its working, and ends with its new value."""
    *_, rows = tables(key)
    firsts, lasts = ([row for row in rows if row[column]] for column in ("Entry", "New value"))
    return [
        last | {unit: first[unit], "Entry": first["Entry"]}
        for first, last in zip(firsts, lasts, strict=True)
    ]


def check(sheet, key):
    student, (*_, blanks), rows = Student(sheet), tables(sheet), answers_in(key)
    answers = [(row["Move"], row["Entry"], Fraction(row["New value"])) for row in rows]
    assert answers and sorted(student.work()) == sorted(answers)
    assert [[*row.values()] for row in blanks] == [[*answer[:2], "", ""] for answer in answers]
    for row in some(rows):
        result = calculated(row["Working"].rpartition("= ")[2])
        assert to_decimals(result, student.decimals) == Fraction(row["New value"])


@pytest.mark.parametrize("learner", [*SET_AS_SHEETS, *VARIANTS])
@pytest.mark.parametrize(
    "world",
    [
        "4x3 --discount 0.9",
        "4x3-walk --rewards entering --reward-noise 1/3",
        "corridor --exits learned",
    ],
)
def test_the_sheet_alone_leads_to_the_key(world, learner):
    key, sheet = write(f"{world} --learner {learner} --moves 6").values()
    check(sheet, key)


@pytest.mark.parametrize(
    "world", ["cliff", "windy-king", "jumps", "frozen-lake", "4x3 --change 2:step_reward=-1"]
)
def test_other_worlds(world):
    key, sheet = write(f"{world} --learner q-learning --moves 4").values()
    check(sheet, key)


@pytest.mark.parametrize("learner", ["td", "q-learning", "sarsa"])
def test_every_move_teaches_something(learner):
    sheet = write(f"4x3 --learner {learner} --moves 5")["sheet-0.md"]
    values = Student(sheet).v
    for _, entry, value in some(Student(sheet).work()):
        assert value != values[entry]
        values[entry] = value


def test_the_key_shows_where_its_numbers_come_from():
    key = write("4x3 --discount 0.9 --learner monte-carlo --moves 8")["key-0.md"]
    sums = re.findall(r"G of move \d = ([^=]*) = ([-.\d]+)", key)
    assert all(abs(calculated(working) - Fraction(g)) < 1e-5 for working, g in some(sums))
    used = re.findall(r"× \[ ([-.\d]+)", key)
    assert used and set(used) <= {g for _, g in sums}
    steps = re.findall(r"n = (\d+), so α = ([\d./]+)", key)
    assert steps and all(Fraction(10, 9 + int(n)) == Fraction(alpha) for n, alpha in steps)


def test_counts_are_given_only_if_the_step_size_needs_them():
    assert "N(s)" in write("4x3 --learner td --moves 3", "a")["sheet-0.md"]
    assert "N(s)" not in write("4x3 --learner td:alpha=0.5 --moves 3", "b")["sheet-0.md"]


def test_each_copy_is_the_sheet_of_its_own_seed(capsys):
    files = write("4x3 --learner q-learning --moves 4 --seed 7 --copies 3")
    assert len({text.partition("\n")[2] for text in files.values()}) == 6
    assert write("4x3 --learner q-learning --moves 4 --seed 8", "one").items() < files.items()
    assert "alike" not in capsys.readouterr().out


def test_it_says_when_copies_are_alike(capsys):
    write("4x3 --deterministic --learner lms --moves 5 --copies 6")
    assert "Some are alike" in capsys.readouterr().out


@pytest.mark.parametrize(
    "learner",
    [
        *sorted({*LEARNERS} - {*SET_AS_SHEETS, *SET_AS_SWEEPS}),
        EXAMPLE,
        "dyna-q:bonus=0.1",
        "expected-sarsa:epsilon=1/n",
    ],
    ids=lambda learner: Path(learner).name,
)
def test_other_learners_are_refused_with_the_reason(learner):
    with pytest.raises(InputError, match=r"cannot be set as an exercise: (?!its rule has no form)"):
        write(f"4x3 --learner {learner} --moves 3")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("open:40x3 --learner td --moves 3", "does not fit"),
        ("4x3 --learner dyna-q --moves 12", "fewer moves"),
        ("4x3 --learner sarsa --moves 3 --step-reward 0 --discount 0", "found no 3 moves"),
        ("4x3 --learner td --learner lms --moves 3", "one --learner"),
    ],
)
def test_what_cannot_be_set(command, cause, monkeypatch):
    monkeypatch.setattr("tui.homework.exercise.LATER_TRIALS", (0,))
    with pytest.raises((InputError, ClickException), match=cause):
        write(command)


def test_it_overwrites_nothing_but_may_be_run_again():
    command = "4x3 --learner td --moves 3 --seed 1"
    assert write(command) == write(command)
    Path("out/key-1.md").write_text("my notes")
    with pytest.raises(InputError, match=r"key-1\.md is there already"):
        write("4x3 --learner td --moves 3 --copies 2")
    assert Path("out/key-1.md").read_text() == "my notes" and not Path("out/key-0.md").exists()
    with pytest.raises(InputError, match="cannot write"):
        write(command, "out/key-1.md/under")


def test_users_text_stays_text():
    Path("a_b.toml").write_text(
        "description = '''\\input{x} 5% <b>*é*</b>\n# [迷](y) $z^2$'''\nmap = 'S . . +1'\n", "utf-8"
    )
    command = "a_b.toml --learner q-learning --moves 3"
    markdown = r"is a\_b.toml. \\input\{x\} 5% \<b\>\*é\*\</b\> # \[迷\](y) \$z\^2\$"
    assert markdown in write(command)["sheet-0.md"]
    latex = write(f"{command} --format tex")["key-0.tex"]
    assert latex.isascii() and r"is a\_b.toml. \textbackslash{}input\{x\} 5\% \textless{}b" in latex
    assert r"\'{e}" in latex and r"U+8FF7" in latex and r"\$z\textasciicircum{}2\$" in latex


def test_a_key_has_a_row_for_each_line_of_working_and_no_html():
    key = write("4x3 --discount 0.9 --learner td:alpha=2/(2+n) --moves 6")["key-0.md"]
    *_, rows = tables(key)
    assert [[*row.values()] for row in rows[:3]] == [
        ["1", "U(2,3)", "n = 6, so α = 0.25", ""],
        ["", "", "U(2,3) + α [ r + γ U(3,3) - U(2,3) ]", ""],
        ["", "", "= 0.44 + 0.25 × [ -0.04 + 0.9 × 0.74 - 0.44 ]", "0.487"],
    ]
    assert "<" not in key


def test_a_long_column_leaves_the_others_their_share_of_pandocs_page():
    key = write("4x3 --learner dyna-q --moves 2")["key-0.md"]
    rule = next(line for line in key.partition("## The moves")[2].splitlines() if "---" in line)
    dashes = [column.count("-") for column in rule.strip("|").split("|")]
    assert len(rule) > 200 and dashes[0] / sum(dashes) > 0.07


def test_pandoc_is_kept_from_making_a_users_hyphens_a_dash():
    Path("w.toml").write_text("description = 'Use --seed... or not'\nmap = 'S . +1'\n")
    assert r"Use -\-seed.\.\. or not." in write("w.toml --learner td --moves 2")["sheet-0.md"]


def test_latex_has_the_answers_of_the_markdown():
    command = "4x3 --learner expected-sarsa --moves 4"
    rows = answers_in(write(command)["key-0.md"])
    files = write(f"{command} --format tex")
    assert len(rows) == 4
    for row in some(rows):
        answer = f"& {row['New value'].replace('-', '$-{}$')} \\tabularnewline"
        assert answer in files["key-0.tex"] and answer not in files["sheet-0.tex"]


def test_numbers_are_rounded_and_written_as_on_paper():
    assert [rounded(x, 3) for x in (0.0625, -0.0625, 1.0005, -0.0004)] == [0.063, -0.063, 1.001, 0]
    assert [written(x) for x in (10 / 11, -0.04, 3.0, 1e-9)] == ["10/11", "-0.04", "3", "1e-09"]
