"""Every cure for slow links, weak terminals and dropped connections. See docs/terminals.md."""
