"""The `gridlab` command for a test's terminal. It gives up on nothing because the machine is slow.

Its first argument is Python to run beforehand.
"""

import gc
import sys

if __name__ == "__main__":
    gc.disable()  # as `main` does, before it imports anything

    from tui.cli import main
    from tui.engine import watchdog
    from tui.lab import lab
    from tui.terminal import driver, pacing

    driver.GRACE_SECONDS = driver.LAST_ANSWER_SECONDS = pacing.LOST_AFTER_SECONDS = 3600
    lab.HELD_SECONDS = lab.LONG_BEHIND_SECONDS = watchdog.PATIENCE_SECONDS = 3600
    exec(sys.argv.pop(1), globals())
    main()
