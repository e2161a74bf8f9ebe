"""`select`: rank the attributes and keep k."""

from dataclasses import dataclass
from typing import Any, Literal, Unpack

import numpy as np
import pandas as pd

from rankmi.attributes import Attributes, ColumnOptions, prepare
from rankmi.engine.runners import Runner, runner_for
from rankmi.errors import InputError, require_choice, require_count, warn
from rankmi.kernels.columns import Array
from rankmi.names import Name, counted
from rankmi.ranks import best_first
from rankmi.results import Result, records
from rankmi.selection.advice import advice_on_mean
from rankmi.selection.choice import METHODS, Chooser
from rankmi.selection.directions import Orientation, named_directions, orient
from rankmi.selection.problem import Problem
from rankmi.selection.resampling import on_halves
from rankmi.selection.significance import p_values, passing

K = int | Literal["auto"] | None
_COPIES_SOUGHT = 100  # with a target, copies are sought for this many of the selected


class _Five(int):
    """The default k: unlike a 5 that was asked for, it draws no warning on a narrower table."""


DEFAULT_K = _Five(5)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Selection(Result):
    """Each Series is indexed by attribute, best first. Those not asked for are None."""

    method: str
    selected: list[Name]  # in order of choice
    scores: pd.Series
    directions: pd.Series  # 1: higher is better; -1: lower is; 0: unknown
    missing: pd.Series
    p_values: pd.Series | None
    stability: pd.Series | None
    copies: dict[Name, list[Name]] | None
    _orientation: Orientation

    @property
    def k(self) -> int:
        return len(self.selected)

    def to_frame(self) -> pd.DataFrame:
        names, chosen = list(self.scores.index), set(self.selected)
        copies = None if self.copies is None else [list(map(str, self.copies[n])) for n in names]
        columns = {
            "name": [str(name) for name in names],
            "rank": range(1, len(names) + 1),
            "score": self.scores,
            "direction": self.directions,
            "selected": [name in chosen for name in names],
            "missing": self.missing,
            "p_value": self.p_values,
            "stability": self.stability,
            "copies": copies,
        }
        return pd.DataFrame(
            {key: list(value) for key, value in columns.items() if value is not None}
        )

    def _fields(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "k": self.k,
            "selected": [str(name) for name in self.selected],
            "orientation": self._orientation.to_dict(),
            "attributes": records(self.to_frame()),
        }


@dataclass(frozen=True)
class Choice:
    """One run of a method, by attribute position: what `select`, `rank` and `fit` build on."""

    found: Attributes
    chooser: Chooser
    chosen: list[int]
    p_values: Array | None
    orientation: Orientation
    warnings: list[str]


def select(
    data: Any,
    k: K = DEFAULT_K,
    method: str = "mean",
    target: Any = None,
    *,
    stability: int = 0,
    higher_is_better: Any = (),
    lower_is_better: Any = (),
    anchor: Name | None = None,
    random_state: int = 0,
    n_jobs: int | None = None,
    client: Any = None,
    **options: Unpack[ColumnOptions],
) -> Selection:
    """Rank the attributes of a DataFrame, 2-D array or file, and keep k (`"auto"` tests each).

    `stability` is a number of half-samples. `anchor` says which of the named directions turns the
    whole; by default it is the first of `higher_is_better`, else of `lower_is_better`.

    >>> table = pd.DataFrame({"a": [1, 2, 3, 4, 5], "b": [2, 5, 1, 4, 3], "c": [9, 7, 8, 3, 1]})
    >>> select(table, k=2).selected
    ['c', 'a']
    """
    check_options(k, method, random_state, stability=stability)
    runner = runner_for(n_jobs, client)
    found = prepare(data, target, n_jobs, **options)
    named = named_directions(found, higher_is_better, lower_is_better, anchor)
    choice = choose(found, k, method, named, random_state, runner)
    halves = on_halves(choice.chooser, choice.chosen, stability, random_state, weigh=False)
    selection = selection_of(choice, halves)
    warn(selection.warnings)
    return selection


def check_options(k: K, method: str, random_state: int, **draws: int) -> None:
    if isinstance(k, str) and k != "auto":
        raise InputError(f"k must be a whole number or 'auto', not {k!r}.")
    if k not in (None, "auto"):
        require_count("k", k, 1)
    require_choice("method", method, METHODS)
    for option, count in {"random_state": random_state, **draws}.items():
        require_count(option, count or 0, 0)


def choose(
    found: Attributes,
    k: K,
    method: str,
    named: dict[int, int],
    seed: int,
    runner: Runner,
    twins_once: bool = False,
) -> Choice:
    chooser = Chooser(Problem(found.columns, found.target, found.min_overlap, runner), method)
    width, warnings, p = len(found.names), list(found.warnings), None
    if k == "auto":
        p = p_values(chooser, seed or 0)
        chosen = chooser.among(passing(p))
        if not chosen:
            partner = "the target" if found.target else "the others"
            warnings.append(
                f"Nothing is selected: no attribute agrees with {partner} beyond chance."
            )
    else:
        chosen = chooser.first(k or width, twins_once)
        if k and k > width and k is not DEFAULT_K:
            usable = counted(width, "usable attribute")
            warnings.append(f"k is {k}, but the table has only {usable}; all are selected.")
    if method == "mean":
        warnings += advice_on_mean(found, chosen)
    else:
        warnings += chooser.robust.warnings
    if (
        method == "mrmr"
        and k
        and any(chooser.robust.copies_of(c)[chosen].sum() > 1 for c in chosen[-1:])
    ):
        warnings.append(
            "The selection holds copies: k is above the distinct attributes that agree."
        )
    orientation = orient(found, chooser, named, twins_once)
    return Choice(found, chooser, chosen, p, orientation, warnings + orientation.warnings)


def selection_of(choice: Choice, halves: Array) -> Selection:
    found, chooser = choice.found, choice.chooser
    ranked = best_first(chooser.scoring.scores)
    index = pd.Index([found.names[column] for column in ranked], tupleize_cols=False)

    def series(values: Array, name: str) -> pd.Series:
        return pd.Series(values[ranked], index, name=name)

    return Selection(
        rows=len(found.rows),
        skipped=found.skipped,
        warnings=choice.warnings,
        method=chooser.method,
        selected=[found.names[column] for column in choice.chosen],
        scores=series(chooser.scoring.scores, "score"),
        directions=series(choice.orientation.directions, "direction"),
        missing=series(found.columns.rows - found.columns.filled, "missing"),
        p_values=None if choice.p_values is None else series(choice.p_values, "p_value"),
        stability=series(halves[:, 0].mean(axis=0), "stability") if len(halves) else None,
        copies=None if chooser.method == "mean" else _copies(choice),
        _orientation=choice.orientation,
    )


def _copies(choice: Choice) -> dict[Name, list[Name]]:
    names = choice.found.names
    partners: list[set[int]] = [set() for _ in names]
    for column in choice.chosen[:_COPIES_SOUGHT] if choice.found.target else range(len(names)):
        for other in np.flatnonzero(choice.chooser.robust.copies_of(column)).tolist():
            partners[column].add(other)
            partners[other].add(column)
    return {
        name: [names[other] for other in sorted(partners[column] - {column})]
        for column, name in enumerate(names)
    }
