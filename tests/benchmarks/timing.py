import subprocess
from statistics import median
from time import perf_counter


def seconds(work):
    began = perf_counter()
    work()
    return perf_counter() - began


def side_by_side(*works, repeats=5):
    """The median seconds of each, taking turns so that drift affects all alike."""
    rounds = [[seconds(work) for work in works] for _ in range(repeats)]
    return [median(times) for times in zip(*rounds, strict=True)]


def process(*command):
    return lambda: subprocess.run(command, check=True, capture_output=True)


def report(what, figures, value=None, at_least=None, at_most=None, unit="x"):
    verdict = "" if value is None else f"{value:.{3 if value < 1000 else 6}g}{unit}"
    if value is not None and (at_least or at_most):
        met = value >= at_least if at_least else value <= at_most
        goal = f"at least {at_least}" if at_least else f"at most {at_most}"
        verdict += f" ({goal}{unit}){'' if met else '  MISSED'}"
    print(f"  {what:<52}{figures:<44}{verdict}".rstrip(), flush=True)
