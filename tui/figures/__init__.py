"""Pictures for slides: a screen as SVG, and figures of grids and of experiments."""
