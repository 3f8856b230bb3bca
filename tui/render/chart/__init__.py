"""Curves against trials. `whole_chart.py` draws them, from the other files here."""
