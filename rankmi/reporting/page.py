"""The report page."""

import base64
from collections.abc import Callable
from functools import partial
from typing import Any

import jinja2
from matplotlib.axes import Axes

from rankmi import __version__
from rankmi.names import counted
from rankmi.reporting.evidence import MOST_ATTRIBUTES, Evidence
from rankmi.results import records
from rankmi.views import figures
from rankmi.views.canvas import NARROW, WIDE, Sheet, rendered
from rankmi.views.text import SHAKY, fitted, printable, row_labels

_WHOLE_RANKING, _HEAD, _FOOT = 300, 100, 20
_REASONS = {
    "label": "names the rows",
    "text": "text, with no order",
    "date": "dates",
    "identifier": "codes or years",
    "constant": "the same in every row",
    "empty": "no values",
    "sparse": "too few rows in common with any other column",
    "excluded": "left out on request",
    "target": "the column that the others were compared with",
}


def _address(draw: Callable[[], Axes]) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(rendered(draw, "svg")[0]).decode()


def _both_widths(draw: Callable[[Any, Sheet], Axes], subject: Any) -> list[str]:
    return [_address(partial(draw, subject, Sheet(width))) for width in (WIDE, NARROW)]


def page(evidence: Evidence, title: str, command: str, draws: list[int]) -> str:
    selection, ranking, points = evidence.selection, evidence.ranking, evidence.percentiles
    weights = {str(name): weight for name, weight in ranking.weights.items()}
    attributes = sorted(records(selection.to_frame()), key=lambda row: not row["selected"])
    rows = ranking.to_frame()
    ranked = rows.dropna(subset="rank")
    parts = [ranked] if len(ranked) <= _WHOLE_RANKING else [ranked.head(_HEAD), ranked.tail(_FOOT)]

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rankmi.reporting", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "name": partial(fitted, width=120),
        "text": printable,
        "counted": counted,
    }
    environment.filters["shown"] = lambda value, form: "-" if value is None else format(value, form)
    return environment.get_template("report.html").render(
        title=title,
        command=command,
        version=__version__,
        draws=draws,
        selection=selection,
        orientation=selection.orientation,
        attributes=attributes,
        most_attributes=MOST_ATTRIBUTES,
        shaky=SHAKY,
        weights=weights,
        parts=[records(part.assign(id=row_labels(part))) for part in parts],
        ranked=len(ranked),
        leaders=int((ranked["rank"] == 1).sum()),
        unranked=len(rows) - len(ranked),
        unranked_names=row_labels(rows.iloc[len(ranked) : len(ranked) + 30]),
        moves=records(
            evidence.moves.sort_values("mean", ascending=False).reset_index(names="name")
        ),
        skipped={
            words: names
            for reason, words in _REASONS.items()
            if (names := [name for name, why in selection.skipped.items() if why == reason])
        },
        warnings=ranking.warnings,
        scores_figure=_both_widths(figures.scores_figure, selection),
        ranking_figure=_both_widths(figures.ranking_figure, ranking) if len(ranked) else None,
        matrix_figure=_both_widths(figures.matrix_figure, evidence.matrix),
        matrix_size=len(evidence.matrix),
        scatters=[
            (
                points.columns[other],
                _address(partial(figures.scatter_figure, points.iloc[:, [0, other]])),
            )
            for other in range(1, points.shape[1])
        ],
        leading=[name for name in points.columns if str(name) in weights][:3],
        leader=points.columns[0],
        points=len(points),
    )
