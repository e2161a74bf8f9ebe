"""Explaining one row's rank: its contributions, its comparisons, and what would improve it."""
