"""Many runs of several learners, measured against the truth."""
