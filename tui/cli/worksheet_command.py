"""What `worksheet` writes."""

from pathlib import Path
from typing import Any

from rl_core import InputError
from rl_core.numbers import counted
from rl_core.worlds.changes import change_texts
from tui.cli.printing import Printer, ProgressLine
from tui.flags.common_flags import chosen_scenario
from tui.homework.exercise import Exercise, given_exercise, pick_exercise
from tui.homework.latex import to_latex
from tui.homework.markdown import to_markdown
from tui.homework.sheet_and_key import pages
from tui.homework.sweeps import Sweeps, work_sweeps
from tui.storage.saving import write_atomically

FORMATS = {"md": to_markdown, "tex": to_latex}


def worksheet(options: dict[str, Any]) -> None:
    scenario = chosen_scenario(options, options["trials"])
    world, spec, given = scenario.world, scenario.learner, scenario.given
    moves, trials, initial = options["moves"], options["trials"], scenario.initial_table
    if trials and not (spec.plans or given):
        raise InputError("--trials counts sweeps, or the trials of --from; give --moves N")
    if moves and trials:
        raise InputError("give --moves or --trials, not both")
    if not (moves or trials or given):
        raise InputError("give --moves N, or --from FILE, or for a planner's sweeps --trials N")

    def exercise_for(seed: int) -> Exercise | Sweeps:
        if given:
            return given_exercise(scenario.start(seed), scenario.position[0], moves)
        if spec.plans:
            return work_sweeps(world, spec, seed, trials, moves, initial)
        return pick_exercise(world, spec, seed, moves, initial)

    folder, suffix, copies = options["out"], options["format"], options["copies"]
    files: dict[Path, str] = {}
    questions, idle, worlds = set(), 0, set()
    with ProgressLine() as progress:
        for done, seed in enumerate(range(options["seed"], options["seed"] + copies)):
            progress.report(done / copies, counted(done, "sheet"))
            exercise = exercise_for(seed)
            sheet, key = pages(exercise)
            files[folder / f"sheet-{seed}.{suffix}"] = FORMATS[suffix](sheet)
            files[folder / f"key-{seed}.{suffix}"] = FORMATS[suffix](key)
            questions.add(repr(sheet[1:]))  # all but the title, which has the seed
            idle += exercise.share_learned < 1
            worlds.add(exercise.world)
    for text in change_texts(scenario.original, world):
        whole, after = spec.world_for(world), int(text.partition(":")[0])
        since = [whole.after(c.after_trials) for c in whole.changes if c.after_trials >= after]
        if worlds.isdisjoint(since):
            raise InputError(f"--change {text} changes nothing, as each sheet comes before it")
    _write_all(folder, files)
    printer, (first, second, *_) = Printer({"plain": None}), files
    if copies == 1:
        printer.say(f"Wrote {first} and {second}.")
    else:
        printer.say(f"Wrote {copies} sheets and their keys in {folder}, from {first.name} on.")
    if len(questions) < copies:
        said = f"Some are alike: they hold {counted(len(questions), 'different question')}."
        more = f" More moves{', or more --noise,' * world.has_map} would give more."
        printer.say(said + more * (not (given or spec.plans)))
    if idle:
        printer.say(f"On {counted(idle, 'sheet')}, some updates leave their value as it was.")


def _write_all(folder: Path, files: dict[Path, str]) -> None:
    """Write every file, or none if one would replace different text. A rerun is harmless."""
    try:
        for path, text in files.items():
            if path.exists() and path.read_text("utf-8", "replace") != text:
                raise InputError(
                    f"{path} is there already, and differs; remove it, or give another --out"
                )
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {error.filename}: {error.strerror}") from None
    for path, text in files.items():
        write_atomically(path, text)
