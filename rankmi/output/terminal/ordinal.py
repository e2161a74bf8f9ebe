"""Evaluations, fits and predictions on a terminal."""

from typing import Any

import pandas as pd
from rich.text import Text

from rankmi.names import counted, listed
from rankmi.ordinal.evaluation import Evaluation
from rankmi.ordinal.grader import Predictions
from rankmi.ordinal.summary import ModelSummary
from rankmi.output.terminal.selection import (
    Lines,
    figures,
    head_and_foot,
    note,
    rows_table,
    skipped,
    table_of,
)
from rankmi.text import fitted, shown_labels


def evaluation_view(evaluation: Evaluation, width: int) -> Lines:
    results = evaluation.results
    splits = f"{evaluation.folds} folds, {counted(evaluation.repeats, 'time')}"
    yield note(f"Cross-validated on {evaluation.rows:,} rows: {splits}", "bold")
    yield note(f"Selected most often: {listed(evaluation.selected, 30)}", "")
    columns: dict[str, list[Any]] = (
        {"noise": figures(results["noise"], ".0%")} if results["noise"].any() else {}
    )
    columns |= {"model": list(results["model"]), "attributes": list(map(Text, results["subset"]))}
    for metric in ("mze", "mae"):
        pairs = zip(results[metric], results[f"{metric}_sd"], strict=True)
        columns[metric.upper()] = [f"{mean:.3f} ± {spread:.3f}" for mean, spread in pairs]
    yield table_of(
        columns, width, "model", ["" if s == "selected" else "dim" for s in results["subset"]]
    )
    yield note("MZE: share of wrong grades. MAE: mean distance in grades. ± one SD over the folds.")

    tests = evaluation.comparisons.query("metric == 'mae'").dropna(subset="p_value")
    if len(tests):
        yield Text()
        columns = {"noise": figures(tests["noise"], ".0%")} if results["noise"].any() else {}
        columns |= {"a": list(tests["a"]), "b": list(map(Text, tests["b"]))}
        columns |= {
            "MAE of a - b": figures(tests["difference"], "+.3f"),
            "p": figures(tests["p_value"], ".3f"),
        }
        yield table_of(columns, width, "a", ["bold" if p < 0.05 else "" for p in tests["p_value"]])
        yield note("Below 0, a is better. p is from the corrected paired t-test.")
    yield from skipped(evaluation)


def fitted_view(summary: ModelSummary, width: int) -> Lines:
    link = f" ({summary.link})" if summary.link else ""
    yield note(f"Fitted the {summary.model} model{link} to {summary.rows:,} rows", "bold")
    yield note(f"Grades, low to high: {listed(summary.grades, 30)}", "")
    if summary.coefficients is None:
        yield note(f"Attributes: {listed(summary.selected, 30)}", "")
    else:
        table = summary.coefficients
        columns: dict[str, list[Any]] = {
            "attribute": list(table["name"]),
            "estimate": figures(table["estimate"], "#.4g"),
            "std error": figures(table["std_error"], "#.4g"),
            "p": [text.replace("0.0000", "<0.0001") for text in figures(table["p_value"], ".4f")],
        }
        yield table_of(columns, width, "attribute", [""] * len(table))
        yield from (note(line, "") for line in summary.footnotes())
    yield from skipped(summary)


def predictions_view(result: Predictions, width: int) -> Lines:
    yield note(f"Graded {counted(result.rows, 'row')}", "bold")
    shown, hidden = head_and_foot(result.to_frame())
    columns: dict[str, list[Any]] = {"row": shown_labels(shown)}
    columns["grade"] = [
        Text("-" if pd.isna(grade) else fitted(grade, 24), "bold") for grade in shown["grade"]
    ]
    chances = {f"P({fitted(key[2:], 12)})": figures(shown[key], ".0%") for key in shown.columns[3:]}
    if sum(len(title) + 2 for title in chances) < width - 24:
        columns |= chances
    yield rows_table(columns, hidden, width)
    if hidden:
        yield note("--format csv and --json list every row.")
