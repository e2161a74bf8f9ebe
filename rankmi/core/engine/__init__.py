"""Pairs cut into tiles and run on threads or on a Dask cluster, with progress."""
