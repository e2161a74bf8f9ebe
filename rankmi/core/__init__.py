"""Rank encoding, the kernels, and the statistics that are built on them. Arrays in, arrays out."""
