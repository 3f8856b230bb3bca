"""`make bench`: gridlab beside its peers, in one run. Name parts to run only those."""

import os
import platform
import sys
from importlib import import_module

PARTS = ("app", "learners", "solver", "commands", "survey")

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
print(f"Python {platform.python_version()} on {platform.machine()}, {os.cpu_count()} cores")
for part in sys.argv[1:] or PARTS:
    print(f"\n{part}", flush=True)
    import_module(f"tests.benchmarks.{part}").main()
