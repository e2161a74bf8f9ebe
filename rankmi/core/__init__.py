"""Rank encoding, the kernels, and the statistics built on them. Everything here works on arrays.

Two-dimensional arrays have the shape (n_features, n_rows), so that each feature is contiguous in
memory. NaN marks a missing value in an array of floats.
"""
