"""Which moves were slips. A run stores no actions, for speed, so its luck is drawn again."""

from rl_core.runs import luck
from rl_core.runs.run import Run
from rl_core.runs.seeded_run import SeededRun
from rl_core.worlds.model import Model


def is_slip(model: Model, s: int, a: int, outcome: int) -> bool:
    """An outcome that a cell defines for itself is no slip, wherever it leads."""
    is_usual = model.chances[0, :, outcome].any()
    return model.headings[model.kind[s]][outcome] not in ("", model.actions[a]) and bool(is_usual)


def slips_in(run: Run, first: int = 0) -> list[bool]:
    """Whether each move of `run.path[first:]` slipped. Never, in a given trial with no actions.

    Where staying is an action, a slip that stays cannot be told from it, and is left out.
    """
    model, path = run.world.model, run.path[first:]
    if path and (actions := run.actions_on_path()):
        places = (divmod(way, model.n_outcomes) for way in path)
        moves = zip(places, actions[first:], strict=True)
        return [a is not None and is_slip(model, s, a, outcome) for (s, outcome), a in moves]
    if not (isinstance(run, SeededRun) and run.world.noise):
        return [False] * len(path)
    outcomes, found = luck.mover_of(model).outcome_lists, dict[tuple[int, int, int], bool]()

    def slipped(way: int, band: int) -> bool:
        s, outcome = divmod(way, model.n_outcomes)
        key = model.kind.item(s), outcome, band
        if key not in found:
            causes = (a for a, by_band in enumerate(outcomes[s]) if by_band[band] == outcome)
            found[key] = all(is_slip(model, s, a, outcome) for a in causes)
        return found[key]

    stream = luck.stream(model, run.seed, run.moves - len(path) + 1)
    return [slipped(way, band) for way, (_, _, band, _) in zip(path, stream, strict=False)]
