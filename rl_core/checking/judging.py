"""`check`: the verdict on a script, a notebook, a function or a class."""

import ast
import re
from dataclasses import replace
from pathlib import Path

from rl_core.checking.cases import parse_against
from rl_core.checking.class_verdict import on_a_class
from rl_core.checking.record_verdict import on_a_script
from rl_core.checking.verdict import Verdict
from rl_core.learners.parts.learner import Learner
from rl_core.recording.program import Program
from rl_core.runs.learner_spec import LearnerSpec


def check(
    code: str | Path | Program | type[Learner],
    against: str | LearnerSpec | None = None,
    seconds: float | None = None,
) -> Verdict:
    """A class runs in this process. A script runs in its own, and is judged after `seconds` on the
    moves that it has made by then."""
    rule = parse_against(against) if isinstance(against, str) else against
    if isinstance(code, type):
        return replace(on_a_class(code, rule), file=code.__name__)
    program = code if isinstance(code, Program) else Program(str(code))
    if not names_code(program.path):  # or a file called td would pass as the built-in learner
        verdict = Verdict(None, "its name must end in .py or .ipynb, on one line")
    elif not Path(re.sub(r"(\.py):.*", r"\1", program.path)).is_file():
        verdict = Verdict(None, "there is no such file")
    elif is_a_script(program):
        verdict = on_a_script(program, rule, seconds)
    else:  # `parse_learner` strips a leading space, which could leave another student's file name
        verdict = on_a_class(re.sub(r"^\s", r"./\g<0>", program.path), rule)
    return replace(verdict, file=program.path)


def names_code(file: str) -> bool:
    return re.fullmatch(r".*\.(py(:.*)?|ipynb)", file) is not None


def is_a_script(program: Program) -> bool:
    """Whether to run it as a program, and not load it as a class that extends one of ours."""
    if program.call or program.path.endswith(".ipynb"):
        return True
    try:
        source = Path(program.path).read_bytes()
        nodes = [*ast.walk(ast.parse(source))]
    except OSError:  # it has settings after its name, or loading it will report the cause
        return False
    except (SyntaxError, ValueError):  # a script may be for a newer Python
        return b"rl_core" not in source
    imports = (ast.unparse(node) for node in nodes if isinstance(node, ast.Import | ast.ImportFrom))
    lines = [(bool(re.search(r"\bgym(nasium)?\b", line)), "rl_core" in line) for line in imports]
    uses_gym, uses_ours = any(gym for gym, _ in lines), (False, True) in lines
    if any(isinstance(node, ast.ClassDef) and node.bases for node in nodes):
        return uses_gym and not uses_ours
    return uses_gym or not uses_ours
