"""Figures, drawn from plain tables. They know nothing of results."""
