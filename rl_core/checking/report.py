"""What a program's record shows: for each run its rule, how it acts, what it earns, and why."""

from dataclasses import dataclass, field, replace

import numpy as np

from rl_core.arrays import Weights, best_of
from rl_core.checking.final_result import NEAR_POLICY, share_lost
from rl_core.checking.planner_scripts import plans_in
from rl_core.errors import InputError
from rl_core.explain.acting import Choices, Habits
from rl_core.explain.why import Finding
from rl_core.explain.why_words import faults_in_acting, figure
from rl_core.numbers import counted
from rl_core.recording.fitting import ENOUGH
from rl_core.recording.record import Record
from rl_core.recording.recorder import MOST_EVENTS
from rl_core.recording.rule import Rule
from rl_core.recording.runs_found import FoundRun, RunFinder
from rl_core.runs.metrics import policy_loss
from rl_core.runs.recorded_run import specs_of
from rl_core.runs.run import Run
from rl_core.runs.training import start
from rl_core.solver.exit_chances import random_walk_to_a_reward
from rl_core.solver.horizon import earnings_in_words
from rl_core.worlds.world import World

MOST_REPORTED = 12
"""Of more runs than this, those with a mistake are reported first."""


@dataclass(frozen=True)
class RunReport:
    heading: str
    rule: Rule
    faults: tuple[str, ...] = ()
    """What is wrong with how it acts. `rule.mistakes` has what is wrong with its updates."""
    policy_loss: float | None = None
    share_lost: float | None = None
    """Its policy loss, as a share of a random walk's."""
    earnings: str = ""
    why: list[Finding] = field(default_factory=list)

    @property
    def mistakes(self) -> tuple[str, ...]:
        """How it acts is not judged if it is near no rule, as its table may not be of values."""
        rule = self.rule
        is_near_no_rule = rule.is_unknown or bool(rule.mistakes and not rule.names)
        return (*rule.mistakes, *self.faults * (not is_near_no_rule))

    def lines(self) -> list[str]:
        rule = self.rule
        named = f"Its rule is {'nearest to ' if rule.mistakes else ''}{rule}." if rule.names else ""
        loss = ""
        if self.policy_loss is not None:
            looks_good = self.policy_loss < 1e-3 and (self.share_lost or 0) > NEAR_POLICY
            but = ", which is small only because γ is" * (looks_good and (rule.discount or 1) < 1)
            loss = f"Its policy loss is {figure(self.policy_loss)}{but}."
        told_already = ("rule", "acting") if self.faults else ("rule",)
        why = (str(each) for each in self.why if each.cause not in told_already)
        told = (named, *self.mistakes, *rule.remarks, f"{loss} {self.earnings}".strip(), *why)
        return [f"{self.heading}:", *(f"  {line}" for line in told if line)]


@dataclass(frozen=True, repr=False)
class Report:
    runs: list[RunReport]
    remarks: list[str]
    """About the program as a whole."""
    failure: str = ""

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        failure = [self.failure] * bool(self.failure)
        return [*(line for run in self.runs for line in run.lines()), *self.remarks, *failure]


def report_on(record: Record) -> Report:
    found = RunFinder().runs_in(record)
    is_sound = [not (each.rule.mistakes or each.rule.is_unknown) for each in found]
    shown = sorted(sorted(range(len(found)), key=is_sound.__getitem__)[:MOST_REPORTED])
    runs = [_of_a_run(record, found[at], (at + 1) * (len(found) > 1)) for at in shown]
    runs = runs or _of_plans(record)
    remarks = _remarks_on(record, found) if runs else [_why_not_watched(record)]
    if unlisted := len(found[MOST_REPORTED:]):
        remarks.append(f"It has at least {counted(unlisted, 'more run')}.")
    return Report(runs, [*filter(None, remarks)], record.failure)


def _of_a_run(record: Record, found: FoundRun, number: int) -> RunReport:
    facts = record.worlds[record.sites[min(found.stretch.sites)]["world"]]
    extent = (
        f"{counted(found.trials, 'trial')} and {counted(found.moves, 'move')} in {facts['name']}"
    )
    heading = f"{f'Run {number}, with' if number else 'With'} {found.stretch.name}, over {extent}"
    if not found.world:
        no_truth = f"There is no truth to hold it against: {found.why_no_truth}."
        rule = replace(found.rule, remarks=(*found.rule.remarks, no_truth))
        return RunReport(
            heading, rule, tuple(faults_in_acting(_habits_of(record, found), str, rule.epsilons))
        )
    run = start(found.world, specs_of(found.stretch.name, [found])[0]).advance()
    return replace(report_of_run(run, found.rule), heading=heading)


def report_of_run(run: Run, rule: Rule) -> RunReport:
    reading, model = run.read(), run.world.model
    faults = faults_in_acting(reading.habits, model.arrow, rule.epsilons)
    last = reading.habits.last_explored
    if dict(rule.settings).get("epsilon") == 1 and (reading.habits.epsilon or 1) < 0.7:
        faults.append("It reads the plain mean of Q(s',·), though it does not act at random.")
    is_stuck = last is not None and any(each.cause == "no-reward" for each in reading.why)
    if last is not None and is_stuck and last < random_walk_to_a_reward(model, any_exit=False)[0]:
        stops = f"stops exploring by move {last:,}" if last else "never explores"
        faults.append(f"It {stops}, and so never meets a reward in {run.world.name}.")
    report = RunReport("", rule, tuple(faults), why=reading.why)
    if reading.passive:
        return report
    return _with_its_policy(report, run.world, reading.weights, run.has_a_limit)


def _with_its_policy(
    report: RunReport, world: World, arrows: Weights, has_limit: bool
) -> RunReport:
    return replace(
        report,
        policy_loss=float(policy_loss(world, arrows[None])[0]),
        share_lost=share_lost(world, arrows),
        earnings=earnings_in_words(world, arrows) if has_limit else "",
    )


def _habits_of(record: Record, found: FoundRun) -> Habits:
    """From the last of its moves, since with no world there is no run to play again."""
    moves, choices = record.moves(found.stretch), Choices(found.stretch.width)
    has_q = found.stretch.width > 1 and not (found.rule.is_masked or found.rule.is_of_totals)
    last = np.arange(len(moves) if has_q else 0)[-20_000:]
    rows = moves.rows(moves.s[last], last)
    for row, a in zip(rows.tolist(), moves.a[last].tolist(), strict=True):
        choices.note(row, a)
    return choices.habits(None)


def _of_plans(record: Record) -> list[RunReport]:
    """For a program with no run. Its tables are held against its last world that has a P."""
    for number, facts in reversed([*enumerate(record.worlds)]):
        try:
            world = record.world(number, facts.get("max_moves"))
        except InputError:
            continue
        return [
            _with_its_policy(
                RunReport(f"With {plan.table_name}, in {world.name}", plan.rule),
                plan.world,
                plan.arrows,
                bool(facts["max_moves"]),
            )
            for plan in plans_in(record, world)
        ]
    return []


def _remarks_on(record: Record, runs: list[FoundRun]) -> list[str]:
    learning = {site for run in runs for site in run.stretch.sites}
    others = sum(
        count for site, count in enumerate(record.trials_by_site.tolist()) if site not in learning
    )
    remarks = []
    if others and runs:
        remarks.append(f"{counted(others, 'other trial')} changed no table, as in an evaluation.")
    if others and len(runs) == 1:  # of several tables, there is no telling which it evaluates
        remarks.append(_on_its_evaluation(record, runs[0], learning))
    if late := record.notes.get("moves_after_the_end", [0])[-1]:
        moves = counted(late, "move")
        remarks.append(f"It made at least {moves} after a trial had ended, with no reset.")
    if "is_full" in record.notes:
        remarks.append(f"The record is full at {MOST_EVENTS:,} moves and changes, and ends there.")
    return remarks


def _on_its_evaluation(record: Record, run: FoundRun, learning: set[int]) -> str:
    """Notes an evaluation that strays from the table, since that makes a good one look bad."""
    whole, rule = run.stretch, run.rule
    if whole.width == 1 or whole.tables[1:] or whole.last or rule.is_masked or rule.is_of_totals:
        return ""
    world = record.sites[min(whole.sites)]["world"]
    sites = {n for n, site in enumerate(record.sites) if site["world"] == world} - learning
    after = int(record.moves(whole).places[-1])
    moves = record.moves(replace(whole, sites=frozenset(sites), first=after))
    is_best = best_of(record.last_values(whole.tables[0]))[moves.s, moves.a]
    if len(moves) < ENOUGH or is_best.mean() > 0.85:
        return ""
    share = f"only {is_best.mean():.0%} of its moves"
    return f"After it has learned, {share} take the best action in {whole.name}."


def _why_not_watched(record: Record) -> str:
    """For a program that has ended with no run to show."""
    networks = [name for names in record.notes.get("networks", ()) for name in names]
    spaces = [facts for facts in record.worlds if "space" in facts]
    if record.failure and not len(record.move_places):
        return ""
    if spaces and len(spaces) == len(record.worlds):
        name, space = spaces[0]["name"], spaces[0]["space"]
        return f"The states of {name} are a {space}, and gridlab watches only numbered ones."
    if not record.worlds:
        return "It made no Gymnasium environment. One of its own must extend gymnasium.Env."
    if not (len(record.move_places) or record.is_over):
        return "It has made no move, and may have an endless loop."
    if not len(record.move_places):
        return (
            "It never calls step, and ends with no table of values. "
            "If it only defines functions, give --call."
        )
    if record.tables and "P" in record.worlds[-1]:
        try:
            record.world(len(record.worlds) - 1, None)
        except InputError as error:
            return f"No table changes as it moves, and no plan can be judged: {error}."
    uses = f" It uses {networks[0]}, and a network cannot be watched." if networks else ""
    return f"No table of Q or V, with an entry for each state, is among its variables.{uses}"
