"""The user's files: saved worlds, drafts and preferences."""
