"""`make run` in a folder with no .venv, or with one that a failure left behind."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.helpers import ROOT

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")

# The real Python, claiming another version. Its `venv` needs no network: pip does as it is told.
PYTHON = """#!/bin/sh
case $1 in
-V) echo Python {version} ;;
-c) exec {real} -c "import sys; sys.version_info = ({numbers}); $2" ;;
-m) mkdir -p .venv/bin && cp "$0" .venv/bin/python && cp pip gridlab .venv/bin && exit $VENV ;;
esac
"""


def script(name, text):
    Path(name).write_text(text)
    Path(name).chmod(0o755)


def make_run(version="3.11.0", venv="0", install="true"):
    for name in ("Makefile", "pyproject.toml"):
        shutil.copy2(ROOT / name, name)
    numbers = version.replace(".", ",")
    script("python", PYTHON.format(version=version, numbers=numbers, real=sys.executable))
    script("pip", '#!/bin/sh\n[ "$1" = -V ] || eval "$INSTALL"')
    script("gridlab", "#!/bin/sh\necho opened")
    environment = {"PATH": os.environ["PATH"], "VENV": venv, "INSTALL": install}
    return subprocess.run(
        ["make", "run", "PYTHON=./python"],
        env=environment,
        capture_output=True,
        text=True,
        start_new_session=True,
    )


def test_too_old_a_python_is_named_and_leaves_nothing():
    oldest = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    refused = make_run("3.9.18")
    assert f"needs Python {oldest.removeprefix('>=')} or newer" in refused.stderr
    assert refused.returncode and "3.9.18" in refused.stderr and not Path(".venv").exists()
    assert "opened" in make_run().stdout


@pytest.mark.parametrize(
    "failure", [{"venv": "1"}, {"install": "false"}, {"install": "kill -KILL 0"}], ids=str
)
def test_after_a_failed_or_interrupted_install_the_next_try_starts_afresh(failure):
    assert make_run(**failure).returncode
    Path(".venv").mkdir(exist_ok=True)
    Path(".venv/half-a-package").touch()
    assert "opened" in make_run().stdout and not Path(".venv/half-a-package").exists()


def test_a_sound_venv_is_kept_and_one_whose_python_has_gone_is_not():
    make_run()
    Path(".venv/installed").unlink()
    Path(".venv/mine").touch()
    assert "opened" in make_run("3.9.18").stdout and Path(".venv/mine").exists()
    Path(".venv/bin/python").unlink()
    assert "opened" in make_run().stdout and not Path(".venv/mine").exists()
