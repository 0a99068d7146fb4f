"""Leading users from nothing to a working alarm: what the commands in `setup.py` do."""
