"""Stops of the built-in tours, and ways to check what their captions claim."""

from dataclasses import replace
from functools import cache

from tests.helpers import Session
from tui.flags.tour_file import load_tour
from tui.lab.tour import TOURS

_built_in = cache(load_tour)


def stop_of(tour, number, size=(80, 24)):
    session = Session(size=size)
    session.lab.tour = replace(_built_in(tour)) if tour in TOURS else load_tour(tour)
    session.lab.tour.at = number - 1
    return session.press("pagedown")


def words(session):
    return " ".join(session.screen.split())


def readings(session):
    return [run.read() for run in session.runs]


def curves_of(session, metric):
    return [result.curves[metric] for result in session.lab.experiment.comparison.results]


def is_typical(value, curve):
    """In the middle half of many runs."""
    return curve.quartiles[0, -1] - 1e-9 <= value <= curve.quartiles[1, -1] + 1e-9
