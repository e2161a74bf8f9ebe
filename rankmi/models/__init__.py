"""Ordinal models, their evaluation and their files. These need the `models` extra."""
