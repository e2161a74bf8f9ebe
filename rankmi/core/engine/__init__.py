"""The engine that computes a statistic for many pairs of columns.

The columns are cut into blocks, and a tile is the set of pairs between two blocks. `tiles` makes
that cut, and hands each tile to a runner: threads (`runners`) or a Dask cluster (`cluster`).
`pairs` holds the functions that compute one tile, and `routes` sends each of its pairs to a kernel.
`progress` reports how many tiles are done.
"""
