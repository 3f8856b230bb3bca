from pathlib import Path

import pytest

from rl_core import (
    BUILT_IN,
    InputError,
    load_trials,
    load_utilities,
    load_world,
    parse_trials,
    parse_world,
    solve,
    train,
)
from tests.helpers import arrows_of, random_world, varied_world, world_of
from tui.storage.saving import world_toml

CLEAN = ". . . +1\n. # . -1\nS . . .\n"
TRIAL = ((1, 1), (2, 1), (3, 1), (3, 2), (4, 2))


def written(name, text):
    Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
    return name


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("w.txt", CLEAN),
        ("w.txt", "\n\n.\t.\t.   +1  \n\n  . # . -1\nS . . .\n\n"),
        ("w.txt", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("w.txt", CLEAN.replace("\n", "\r")),
        ("W.TXT", "_ _ _ 1\n_ # _ −1\nstart _ _ _"),
        ("w.txt", ". . . +1.0\n. # . –1.00\ns . . ."),
        ("w.txt", "...1\n.#.-1\nS..."),
        ("w.txt", "fffg\nF # F -1\nSFFF"),
        ("w.csv", ",,,,,\n,.,.,.,1,\n,.,#,.,-1,\n,S,.,.,.,\n,,,,,\n"),
        ("w.csv", ",,,1\r\n,#,,-1\r\nS,,,\r\n"),
        ("w.csv", "\ufeffsep=;\n;;;1,0\n;#;;-1,0\nSTART;;;\n"),
        ("w.csv", '".",".",".","\'+1"\n., #, ., -1\n\nS,,,'),
        (
            "w.toml",
            f'MAP = """\n{CLEAN}"""\nStep-Reward = −0.04\nrewards = “Leaving”\nnoise = "0.2"',
        ),
        ("w.toml", f"\ufeffmap = '''\n{CLEAN}'''\n".replace("\n", "\r\n")),
        ("w", f'map = """{CLEAN}"""'),
    ],
)
def test_a_world_as_people_write_it_is_the_clean_world(name, text):
    assert load_world(written(name, text)) == world_of(CLEAN)


def test_frozen_lakes_own_letters():
    lake = load_world(written("lake.txt", "SFFF\nFHFH\nFFFH\nHFFG"))
    assert lake.grid == load_world("frozen-lake").grid


def test_one_column_and_empty_spreadsheet_rows_are_floor():
    assert load_world(written("w.txt", "+10\n.\nS")).grid == ((10.0,), (".",), ("S",))
    assert load_world(written("w.csv", "10\n\nS\n")).grid == ((10.0,), (".",), ("S",))
    assert load_world(written("w.csv", ",1\n,\nS,\n")).height == 3
    with pytest.raises(InputError, match="line 2: an empty row could be floor or a gap"):
        load_world(written("w.csv", ".,1\n,\nS,.\n"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\nmap = """\nS . 1\n. .\n. . .\n"""', "line 4: ragged map: this row has 2 cells"),
        ('map = """\nS . 1\n. Q .\n"""', r"line 3, cell \(2,1\): unknown mark 'Q'"),
        ('map = "S nan"', "not a finite number"),
        ('map = "S 1,000"', "ambiguous"),
        ('map = "S..10"', "could be one cell or more"),
        ('map = "S.0.5"', "could be one cell or more"),
        ('map = "S 1"\ndiscont = 1', "line 2: unknown key 'discont'; did you mean 'discount'"),
        ('map = "S 1"\nnoise = 1.5', "line 2: noise must be a number from 0 to 1"),
        ('map = "S 1"\nstep_reward = nan', "line 2: step_reward: 'nan' is not a finite number"),
        ('map = "S 1"\nnoise = true', "not a finite number"),
        (
            'map = "S A # 1"\ncells.A = { jump_to = [3, 1] }',
            r"line 2: cells.A jumps to \(3,1\), which is a wall",
        ),
        ('map = "S A"\ncells.A = { jump_to = [3, 1] }', "off the map"),
        ('map = "S A"\ncells.A = { rewrd = 1 }', "line 2: cells.A: .*did you mean 'reward'"),
        ('map = "S A"\ncells.A = {}\ncells.a = {}', "defined twice"),
        ('map = ". C"\ncells.C = { back_to_start = true }', "exactly one S"),
        ('map = "S 1"\nwind = [1]', "line 2: wind has 1 numbers for 2 columns"),
        ('map = "S 1"\nactions = ["rigth"]', "did you mean 'right'"),
        ('map = "S 1"\nactions = []', "actions must be some of"),
        ('map = "S . 1"\npolicy = "→ ? 1"', r"the policy needs one of .* in \(2,1\)"),
        ('map = "# 1"', "no floor"),
        ('map = ""', "the map is empty"),
        ("map = 3", "must be text"),
        ("noise = 0", "there is no map"),
        ('map = "S 1\n', "not valid TOML.*line 1"),
        ('map = "S \\u001b[2J"', r"unknown mark '\\x1b\[2J'"),
        (f'map = "S{"." * 300}"', "301x1 cells is past the limit"),
        (b"map = '\xe9'", "not UTF-8"),
        (b" " * 5_000_001, "limit of 5 MB"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_bad_world_is_refused_with_file_place_and_cause(text, message):
    with pytest.raises(InputError, match=f"^bad.toml: .*{message}"):
        load_world(written("bad.toml", text))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("clif", "did you mean 'cliff'"),
        ("gone.toml", "no such file"),
        ("open:301x2", "past the limit"),
        ("open:big", "needs a size"),
        (".", "not a file"),
        ("x" * 500, "unknown world"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_name_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        load_world(name)


def test_saving_and_loading_gives_any_world_back_whole():
    worlds = [
        *map(load_world, BUILT_IN),
        *map(random_world, range(200)),
        *map(varied_world, range(100)),
    ]
    for world in [*worlds, *(w.with_settings(policy=w.actions[-1]) for w in worlds)]:
        assert parse_world(world_toml(world)) == world


@pytest.mark.parametrize(
    "text",
    [
        "→ → → / ↑ # ↑ / ↑ ← ← ←",
        "> > > +1\n^ # ^ -1\n^ < < <",
        "RRR/U#U/ULLL",
        "right right right / up up / up left left left",
    ],
)
def test_a_policy_as_people_write_it(text):
    followed = train(load_world("4x3", policy=text), "td", 0)
    assert arrows_of(followed) == "→ → → / ↑ # ↑ / ↑ ← ← ←"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("arrows.txt", "> > > .\n^ # ^ .\n^ < < <\n"),
        ("Arrows", "# From class\r\nRRR\r\nU#U\r\nULLL\r\n"),
        ("arrows.txt", "My policy\nright right right\nup # up\nup left left left"),
        ("arrows.csv", "Policy,,,\n→,→,→,1\n↑,,↑,-1\n↑,←,←,←\n,,,\n"),
        ("arrows.txt", "> > > / ^ # ^ / ^ < < <"),
    ],
)
def test_a_policy_is_read_from_its_file_once(name, text):
    world = load_world("4x3", policy=written(name, text))
    assert solve(load_world("4x3"), policy=Path(name)).world == world
    Path(name).unlink()
    assert world == load_world("4x3", policy="→ → → / ↑ # ↑ / ↑ ← ← ←")
    assert parse_world(world_toml(world)) == world


def test_a_fault_in_a_policy_file_names_the_file():
    with pytest.raises(InputError, match=r"^up/down/gone\.txt: No such file"):
        load_world("4x3", policy="up/down/gone.txt")
    with pytest.raises(InputError, match=r"^p\.txt: the policy needs one of .* in \(2,3\)"):
        load_world("4x3", policy=written("p.txt", "> ? >\n^ # ^\n^ < < <"))


def test_names_arrows_and_world_files_read_no_policy_file():
    assert load_world("4x3", policy=written("random", "up")).policy == "random"
    assert world_of("S # . . +1").with_settings(policy="R.RR").policy == (("→", "", "→", "→", ""),)
    with pytest.raises(InputError, match=r"line 2: the policy 'p\.txt' is a file"):
        parse_world(f'map = "S 1"\npolicy = "{written("p.txt", ">")}"')


@pytest.mark.parametrize("size", ["21x13", "20x12", "7x1", "1x8", "2x2"])
def test_a_generated_maze_is_seeded_and_every_cell_leads_out(size):
    maze = load_world(f"random-maze:{size}")
    assert maze == load_world(f"random-maze:{size}:0")
    assert not solve(maze).endless.any() and solve(maze).reachable.all()
    assert load_world("random-maze:21x13:1") != load_world("random-maze:21x13")


@pytest.mark.parametrize(
    "text",
    [
        "(1,1) → (2,1) → (3,1) → (3,2) → (4,2) → -1",
        "\ufeff\r\n# homework\r\n(1, 1)->(2, 1)->(3, 1)->(3, 2)->(4, 2)\r\n",
        "Trial 1: ( 1 , 1 )\t-> (2,1) → (3,1) →\n  (3,2) → (4,2) → −1.0",
        "```text\n(1,1) (2,1) (3,1) (3,2) (4,2)\n```",
        "1. [1,1] [2,1] [3,1] [3,2] [4,2] -1",
        "1,1 -> 2,1 -> 3,1 -> 3,2 -> 4,2 -> -1",
        '"(1,1)","(2,1)","(3,1)","(3,2)","(4,2)",-1,,\n,,,,,,,',
    ],
)
def test_a_trial_as_people_write_it(text):
    (trial,) = load_trials(written("trials.txt", text))
    assert trial.cells == TRIAL and trial.payoff in (None, -1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(1,1) → (3,1)", r"impossible move from \(1,1\) to \(3,1\)"),
        ("(2,1) → (2,2)", r"\(2,2\) is not floor"),
        ("(0,0) → (0,1)", r"\(0,0\) is no cell: cells count from 1"),
        ("(2,2), left, (2,0)", r"\(2,0\) is no cell: cells count from 1"),
        ("(4,1) → (5,1)", "off the map"),
        ("(3,2) → (4,2) → +1", r"\(4,2\) pays -1, not 1"),
        ("(3,2) → (4,2) → (4,1)", "goes on after the exit"),
        ("(1,1) → (2,1)", "not an exit"),
        ("(1,1) → two → (2,1)", "'two' is not a cell"),
        ("(1,1) → ... → (2,1) ...", r"'\.\.\.' is not a cell"),
        ("1, 1 → (2,1) → (3,1) ...", "'1' is not a cell"),
        ("(1,1) -0.04 -0.04 (2,1) ...", "a reward follows its cell"),
        ("hello", "two cells or more"),
    ],
)
def test_a_bad_trial_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=f"t.txt: line 2: .*{message}"):
        train(load_world("4x3-walk"), "td", load_trials(written("t.txt", f"\n{text}")))


def test_a_move_that_could_pay_two_rewards_is_ambiguous():
    with pytest.raises(InputError, match="ambiguous"):
        train(load_world("cliff"), "td", parse_trials("(1,1) -> (1,1) -> ..."))


def test_a_given_trial_may_be_cut_off():
    assert (
        train(load_world("4x3"), "td", parse_trials("(1,1) -> (1,2) ...")).utility((1, 1)) == -0.04
    )


@pytest.mark.parametrize(("name", "text"), [("u.txt", "0.5 # −1\n"), ("u.csv", "0,5;;-1\r\n")])
def test_a_table_of_utilities(name, text):
    assert load_utilities(written(name, text), world_of("S # -1")).tolist() == [[0.5, 0, -1]]
    with pytest.raises(InputError, match=f"{name}: line 1: this row has 3 cells, and the map 2"):
        load_utilities(name, world_of("S -1"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("u.txt", "# my starting values\n1.125 0.5 1\n0 # -1\n"),
        ("u.txt", "1.125, 0.5, 1\n0, #, -1\n"),
        ("u.txt", "1.125\t0.5\t1\n\t\t-1\n"),
        ("u.txt", "1,125 0,5 1\n0 X -1\n"),
        ("u.txt", "[[ 1.125  0.5  1. ]\n [ 0.  0.  -1. ]]"),
        ("u.csv", "1,125;0,5;1\n0;;-1\n"),
        ("u.csv", "1.125,0.5,1,\n,,-1,\n,,,\n,,,\n"),
        ("u.csv", "# my values,,,\n,,,\n,1.125,0.5,1\n,,,\n,,#,-1\n"),
        ("u.txt", "Utilities after 10\n1.125 0.5 1\n0 # -1\n"),
        ("u.txt", "Homework 3, part b\n\nU(s):\n1.125\t0.5\t1\n0\t#\t-1\n"),
        ("u.csv", "Initial utilities;;\n;;\n1,125;0,5;1\n0;;-1\n"),
        ("u.csv", "Utilities,,,\n,0,1,2\n0,1.125,0.5,1\n1,0,,-1\n"),
        ("u.txt", "1.125e+00 5.0e-01 1.0e+00\n0.0e+00 nan -1.0e+00\n"),
        ("u.csv", "0,1,2\n1.125,0.5,1\n0,,-1\n"),
        ("u.csv", ",0,1,2\n0,1.125,0.5,1\n1,0,,-1\n"),
    ],
)
def test_a_table_as_people_write_it(name, text):
    table = load_utilities(written(name, text), world_of(". . 1 / S # -1"))
    assert table.tolist() == [[1.125, 0.5, 1], [0, 0, -1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,125;0;1\n0;0;-1", "line 1: '1,125' is ambiguous"),
        (",,\n1,2,3\n,,", "has 3 rows, and the map 2"),
        ("0,nan,1\n0,0,-1", "line 1: 'nan' is not a finite number"),
        ("O.5,0,1\n0,0,-1", "line 1: 'O.5' is not a finite number"),
        ("0,0,0\n1,0,1\n0,0,-1", "has 3 rows, and the map 2"),
        (",1,2,\n,3,4,", "has 4 cells, and the map 3"),
    ],
)
def test_a_table_that_could_be_read_two_ways_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        load_utilities(written("u.csv", text), world_of(". . 1 / S # -1"))


def lms_utility(world, text, cell=(1, 1)):
    return train(world, "lms", parse_trials(text)).utility(cell)


@pytest.mark.parametrize(
    "text",
    [
        "(1,1)-.04 -> (1,2)-.04 -> (1,3)-.04 -> (2,3)-.04 -> (3,3)-.04 -> (4,3)+1",
        "(1,1)₋.₀₄⇝(1,2)_{-.04}→(1,3) [r=-0.04] → (2,3) → -0,04 → (3,3) (−0.04) → (4,3)₊₁",
        "Episode 1: (1,1) -> (1,2) -> (1,3) -> (2,3) -> (3,3) -> (4,3)",
        "Episode #1\n[(1,1), (1,2), (1,3), (2,3), (3,3), (4,3)]\n# Trial 2: (1,1) (2,1) ...",
        '1,"(1,1)",-0.04,"(1,2)",-0.04,"(1,3)",,"(2,3)",,"(3,3)",,"(4,3)",1',
        "S -> (1,2) -> (1,3) -> (2,3) -> (3,3) -> (4,3)",
    ],
)
def test_a_trial_with_labels_and_rewards(text):
    assert lms_utility(load_world("4x3"), text) == pytest.approx(1 - 5 * 0.04)


@pytest.mark.parametrize("text", ["(3,2) -.04 (3,3) +1 (4,3)", "(3,2) (3,3) -.04 (4,3) +1"])
def test_rewards_for_entering_stand_before_or_after_the_cell_entered(text):
    assert lms_utility(load_world("4x3-4e"), text, (3, 2)) == pytest.approx(0.96)


@pytest.mark.parametrize(
    ("name", "text", "cause", "settings"),
    [
        ("4x3", "(3,3)-.1 (4,3)+1", "not -0.1; .*--step-reward -0.1", {"step_reward": -0.1}),
        ("4x3", "(3,3) +1 (4,3)", "pays -0.04 .*--rewards entering", {"rewards": "entering"}),
        ("4x3-4e", "(3,3)-.04 (4,3)+1", "pays 1 .*--rewards leaving", {"rewards": "leaving"}),
        ("4x3", "(2,3) (3,3)-.1 ...", r"\(3,3\) pays -0.04, not -0.1", {"step_reward": -0.1}),
    ],
)
def test_a_reward_that_is_not_the_worlds_is_refused_with_a_way_out(name, text, cause, settings):
    with pytest.raises(InputError, match=cause):
        train(load_world(name), "lms", parse_trials(text))
    (trial,) = parse_trials(text)
    assert len(trial.ways(load_world(name, **settings))) == 1


def test_a_written_reward_tells_a_fall_from_a_bump():
    assert lms_utility(load_world("cliff"), "(1,1) -100 (1,1) ...") == -100
    assert lms_utility(load_world("cliff"), "(1,1) -1 (1,1) ...") == -1


def test_a_letter_that_stands_once_names_its_cell():
    legend = "A=-10, B=start, C=floor, D=+10, E=floor"
    world = world_of("# A # / B C D / E E #", f'legend = "{legend}"', step_reward=-1)
    assert lms_utility(world, "B, -1, c, -1, D, 10\nB -> C -> A", (1, 2)) == (8 - 12) / 2
    with pytest.raises(InputError, match="E names no cell"):
        lms_utility(world, "E -> C -> D")


def test_one_trial_may_go_on_over_very_many_lines():
    (trial,) = parse_trials("(1,1) ->\n" * 200_000 + "...")
    assert len(trial.ways(load_world("4x3"))) == 199_999
