"""Feature selection. `select.py` shows the main path, and `methods` holds the four methods."""
