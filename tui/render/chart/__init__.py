"""Curves against trials or a setting. `whole_chart.py` draws them, from the other files here."""
