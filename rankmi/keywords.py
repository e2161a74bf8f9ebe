"""What the keywords mean that several public functions take, written once.

Each function spells out its signature, so that editors and type checkers see it. `describe` then
completes its docstring from here, for `help`.
"""

import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any

_MEANINGS = """
data : DataFrame, array, path or open file
    A row for each thing to rank, and a column for each attribute. polars and Arrow will do.
k : int, "auto", "all" or None
    How many attributes to keep. "auto" keeps the strongest group, or in a ranking the groups of
    the named attributes; None keeps all.
method : "robust", "mean", "mrmr" or "cover"
    "mean" is the published method. "robust" corrects it for chance, few levels and copies.
    "mrmr" adds a penalty for redundancy. "cover" picks a few that stand in for all.
target : column name or a value for each row, optional
    Score each attribute against this, instead of against the others.
id : column name, optional
    The column that names the rows. By default, the first text column that tells them apart.
columns : names or globs, optional
    Use only these columns.
exclude : names or globs
    Leave these columns out.
time : column name, optional
    The column of periods, which is no attribute. A ranking then ranks within each period.
missing : "pairwise", "drop" or "error"
    Use the rows that each pair shares, drop the rows with a gap, or stop at one.
min_overlap : int, optional
    The shared rows that a pair needs. By default 10, or all rows of a smaller table.
n_jobs : int, optional
    Threads; by default every core. Results do not depend on it.
random_state : int
    The seed of samples.
client : dask.distributed.Client, optional
    Compare the attributes on this cluster. It is left open.
higher_is_better : names or globs
    Attributes of which more is better.
lower_is_better : names or globs
    Attributes of which less is better.
group : column name, optional
    Use only the group that holds this attribute; see `groups`.
framework : path or DataFrame, optional
    Your own groups, directions, weights and denominators. It replaces selection.
weight : dict, optional
    Weights by name or glob, where the top attribute's is 1; or a share, as "40%". In a framework
    they hold within a group, and may name one.
scale : "percentile", "minmax", "zscore" or "none", optional
    What makes attributes comparable. By default "percentile".
aggregate : "mean" or "geometric", optional
    The weighted mean to take. By default "mean".
fill : "none", "median" or "worst", optional
    What a gap counts as. By default "none": a row is scored on what it has.
min_coverage : float, optional
    The share of the weight that a row needs values for. By default 0.5.
basis : path, optional
    Score the rows by this file, which `Ranking.save` wrote, and learn nothing from them.
vary : "rows", "weights", "gaps", "scale", or several
    What the intervals cover. By default the first three.
compare : column name, optional
    A published rank or score: no attribute, but compared with the result.
supervised : bool
    Let the selection see the target.
link : "logit" or "probit"
    For the "link" model.
kernel : "linear" or "rbf"
    For "svor" and "usvor".
C : float, optional
    The cost of errors; lower is smoother. By default 1, and for "link" no penalty.
gamma : float or "scale"
    The sharpness of the RBF kernel.
delta : float, column name or a value for each row
    How far "usvor" may move a row, in standard deviations.
"""
_ENTRY = re.compile(r"^(\w+) : .*(?:\n    .*)+", re.MULTILINE)
_PARAMETERS = re.compile(r"(?<=Parameters\n----------\n).*?(?=\n\n)", re.DOTALL)


def describe(function: Callable[..., Any]) -> None:
    """List every parameter in the docstring. An entry that it has itself wins."""
    text = inspect.getdoc(function) or ""
    entries = {entry[1]: entry[0] for entry in _ENTRY.finditer(_MEANINGS + text)}
    names = inspect.signature(function).parameters
    function.__doc__ = _PARAMETERS.sub(lambda _: "\n".join(entries[name] for name in names), text)


def with_defaults(function: Callable[..., Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords that a call with these would have."""
    call = inspect.signature(function).bind_partial(**given)
    call.apply_defaults()
    return dict(call.arguments)
