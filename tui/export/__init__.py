"""Pictures for slides: a screen as SVG, and an experiment as a figure."""
