"""The worker, which owns the runs. It is told the scenario, and sends back snapshots."""
