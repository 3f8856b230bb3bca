"""Coping with slow links, limited terminals and dropped connections. See docs/terminals.md."""
