"""`report`: one selection and its ranking, as a page."""

import os
from collections.abc import Mapping
from typing import Any, Unpack

from rankmi.attributes import ColumnOptions, prepare
from rankmi.engine.runners import runner_for
from rankmi.engine.tiles import work_of
from rankmi.errors import require_extra, warn
from rankmi.files import FilePath, check_destination, write_whole
from rankmi.findings import findings_of
from rankmi.names import Name, shortened
from rankmi.ranking import Ranking, given_weights, ranking_of
from rankmi.selection.directions import named_directions
from rankmi.selection.resampling import on_halves
from rankmi.selection.selecting import K, check_options, choose, selection_of

_DRAWS, _DRAWS_IF_LARGE, _LARGE_WORK = 100, 20, 200_000_000


def report(
    data: Any,
    path: FilePath,
    *,
    k: K = "auto",
    method: str = "robust",
    target: Any = None,
    higher_is_better: Any = (),
    lower_is_better: Any = (),
    anchor: Name | None = None,
    weight: Mapping[Name, float] | None = None,
    stability: int | None = None,
    intervals: int | None = None,
    command: str | None = None,
    random_state: int = 0,
    n_jobs: int | None = None,
    client: Any = None,
    **options: Unpack[ColumnOptions],
) -> Ranking:
    """Write one HTML file that opens offline, and return the ranking in it.

    Takes the options of `select` and `rank`. `stability` and `intervals` default to 100
    half-samples, or 20 on a large table. `command` replaces the call that the page quotes.
    """
    command = command or _as_call(locals())
    require_extra("plot")
    from rankmi.views.page import page

    check_options(k, method, random_state, stability=stability or 0, intervals=intervals or 0)
    check_destination(path, data)
    runner = runner_for(n_jobs, client)
    found = prepare(data, target, n_jobs, **options)
    named = named_directions(found, higher_is_better, lower_is_better, anchor)
    given = given_weights(found, weight)
    choice = choose(found, k, method, named, random_state, runner, twins_once=True)

    large = work_of(len(found.rows), len(found.names) ** 2 // 2) > _LARGE_WORK
    usual = _DRAWS_IF_LARGE if large else _DRAWS
    draws = [usual if count is None else count for count in (stability, intervals)]
    draws = draws if choice.chosen else [0, 0]
    halves = on_halves(choice.chooser, choice.chosen, max(draws), random_state, weigh=True)
    ranking = ranking_of(choice, named, given, halves[: draws[1]])
    findings = findings_of(choice, selection_of(choice, halves[: draws[0]]), ranking)
    title = os.path.basename(data) if isinstance(data, str | os.PathLike) else "-"
    write_whole(path, [page(findings, "" if title == "-" else title, command, draws).encode()])
    warn(ranking.warnings)
    return ranking


def _as_call(arguments: dict[str, Any]) -> str:
    data, defaults = arguments["data"], report.__kwdefaults__ or {}
    given = {key: arguments[key] for key in defaults if arguments[key] is not defaults[key]}
    parts = [repr(os.fspath(data)) if isinstance(data, str | os.PathLike) else "data"]
    parts.append(repr(os.fspath(arguments["path"])))
    parts += [
        f"{key}={shortened(repr(value), 200)}"
        for key, value in (given | arguments["options"]).items()
    ]
    return f"rankmi.report({', '.join(parts)})"
