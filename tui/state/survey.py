"""What a frame needs that takes a slow pass over every state. Each is worked out once."""

import numpy as np

from rl_core.arrays import Floats, Ints
from rl_core.exact.solution import Solution
from rl_core.runs.reading import Reading
from tui.state import arrows, diagnoses
from tui.state.once import once_each
from tui.state.views import VIEWS

MOST_SAMPLED = 4000


def sampled(values: Floats) -> Floats:
    """Enough of them to fit a scale of colours to, with the least and the greatest."""
    if len(values) <= MOST_SAMPLED:
        return values
    return np.append(values[:: len(values) // MOST_SAMPLED + 1], [values.min(), values.max()])


@once_each
def usual_utilities(truth: Solution) -> Floats:
    """Of the floor that can be reached."""
    return sampled(truth.u[truth.reachable & ~truth.model.is_exit & np.isfinite(truth.u)])


@once_each
def usual_q(truth: Solution) -> Floats:
    if not len(u := usual_utilities(truth)):
        return u
    q = truth.q[truth.reachable & ~truth.model.is_exit & np.isfinite(truth.u)]
    # A fall from the cliff is simply darkest, and takes no steps from the other values.
    return sampled(np.maximum(q, 2 * u.min() - u.max()).ravel())


@once_each
def all_utilities(truth: Solution) -> Floats:
    """Of all the floor."""
    return sampled(truth.u[~truth.model.is_exit & truth.model.is_on_the_map & np.isfinite(truth.u)])


@once_each
def q_from_u(reading: Reading) -> Floats:
    return reading.model.look_ahead(reading.u)


@once_each
def untried(reading: Reading) -> Ints | None:
    """How many of each state's actions are still optimistic."""
    return None if reading.optimistic is None else reading.optimistic.sum(axis=1)


def work_out_ahead(reading: Reading, view: str) -> None:
    """In the worker, so that drawing a frame takes no slow pass."""
    truth = reading.truth
    for of_truth in (usual_utilities, usual_q, all_utilities, arrows.route_by):
        of_truth(truth)
    diagnoses.warnings_of_truth(truth, reading.passive)
    _ = truth.visited, truth.endless, reading.rms_error, untried(reading), arrows.arrows_of(reading)
    if reading.is_answer or not reading.passive:
        arrows.route_by(reading)
    else:
        arrows.shown_arrows(reading)
    if not reading.passive:
        arrows.wrong_arrows(reading)
    if reading.weights.dtype != bool and not reading.passive:
        _ = reading.chances
    if view in VIEWS and VIEWS[view].by_action and reading.q is None:
        q_from_u(reading)
