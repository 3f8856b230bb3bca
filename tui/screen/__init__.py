"""The parts of the screen, each a pure function of the lab. `whole_screen.py` lays them out."""
