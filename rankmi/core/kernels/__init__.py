"""Loops compiled by numba, which take arrays and fill arrays.

Most of these kernels compute the rank mutual information (RMI) of pairs of columns. They are
called routes: all give the same result, and each is the fastest for one kind of data.
`rankmi.core.engine.routes` chooses between them. Read `tied` first, since it is the simplest.

Notation
--------
u, v
    The left and the right column of a pair.
level, code
    A level is one of a column's distinct values. Its code is its dense rank, counted from 0.
n
    The number of shared rows, which are those that have a value in both u and v. All other rows
    are ignored.
G_u, L_u
    A row's dominance class G_u holds the rows whose u is greater than or equal to its own. Its
    inferiority class L_u holds those whose u is less than or equal. Both include the row itself.
GG, LL, GL, LG
    The four orientations. The first letter names a class in u and the second a class in v, so the
    overlap GL of a row is |G_u ∩ L_v|. The RMI in that orientation is

        RMI_GL = mean over rows of ln(n |G_u ∩ L_v| / (|G_u| |L_v|))

    GG and LL are high when v rises with u. GL and LG are high when v falls as u rises.

Arguments that the routes share
-------------------------------
left, right : RankedColumns
    Two blocks of columns with the same rows.
pairs : int64 array of shape (2, n_pairs)
    For each pair, the index of u in `left` and the index of v in `right`.
assigned : int64 array
    The indices of the pairs that this route must compute.
logs : float array of shape (n_rows + 1,)
    A table of natural logarithms, from `columns.build_log_table`.
level_sizes : two int32 arrays
    The number of rows in each level of each column of `left` and of `right`, from
    `bounds.allocate_level_sizes`. Only the routes `levels` and `tied` take them.
out : float array of shape (5, n_pairs)
    For each assigned pair, it receives the RMI in orientations GG, LL, GL and LG, and then n.
"""
