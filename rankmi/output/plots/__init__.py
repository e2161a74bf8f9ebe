"""Plots of results. They take plain DataFrames, and do not depend on the result classes."""
