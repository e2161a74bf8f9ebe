"""Scoring rows: an index as a formula, the one scorer, periods and intervals."""
