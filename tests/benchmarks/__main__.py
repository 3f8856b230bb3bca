"""`make bench`: gridlab beside its peers, in one run. Name parts to run only those.

The parts `defaults`, `memory`, `watch` and `why` take several minutes, and run only when named.
"""

import compileall
import os
import platform
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

# JAX comes last, in `learners`: it dislikes a fork.
PARTS = ("app", "keys", "solver", "commands", "textbook", "rules", "survey", "learners")

# As after an install, start-up finds bytecode ready.
for package in ("rl_core", "tui"):
    compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
print(f"Python {platform.python_version()} on {platform.machine()}, {os.cpu_count()} cores")
for part in sys.argv[1:] or PARTS:
    print(f"\n{part}", flush=True)
    with TemporaryDirectory() as folder:  # no preferences are read, and no drafts left behind
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_STATE_HOME=folder)
        import_module(f"tests.benchmarks.{part}").main()
