"""Rank the rows of a table by a weighted mean of indicators. `pipeline.py` shows the main path."""
