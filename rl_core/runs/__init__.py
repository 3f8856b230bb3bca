"""Single runs: seeded, fed with given trials, or planned."""
