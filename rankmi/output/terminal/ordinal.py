"""Evaluations, fits and predictions on a terminal."""

from typing import Any

import pandas as pd
from rich.text import Text

from rankmi.names import format_count, quote_list
from rankmi.ordinal.evaluation import Evaluation
from rankmi.ordinal.grader import Predictions
from rankmi.ordinal.summary import ModelSummary
from rankmi.output.terminal.tables import (
    Lines,
    build_rows_table,
    build_table,
    format_numbers,
    render_skipped,
    take_head_and_tail,
    text_line,
)
from rankmi.text import format_row_labels, truncate_middle


def render_evaluation(evaluation: Evaluation, width: int) -> Lines:
    results = evaluation.results
    splits = f"{evaluation.folds} folds, {format_count(evaluation.repeats, 'time')}"
    yield text_line(f"Cross-validated on {evaluation.rows:,} rows: {splits}", "bold")
    yield text_line(f"Selected most often: {quote_list(evaluation.selected, 30)}", "")
    columns: dict[str, list[Any]] = (
        {"noise": format_numbers(results["noise"], ".0%")} if results["noise"].any() else {}
    )
    columns |= {"model": list(results["model"]), "attributes": list(map(Text, results["subset"]))}
    for metric in ("mze", "mae"):
        pairs = zip(results[metric], results[f"{metric}_sd"], strict=True)
        columns[metric.upper()] = [f"{mean:.3f} ± {spread:.3f}" for mean, spread in pairs]
    yield build_table(
        columns, width, "model", ["" if s == "selected" else "dim" for s in results["subset"]]
    )
    yield text_line(
        "MZE: share of wrong grades. MAE: mean distance in grades. ± one SD over the folds."
    )

    tests = evaluation.comparisons.query("metric == 'mae'").dropna(subset="p_value")
    if len(tests):
        yield Text()
        columns = {"noise": format_numbers(tests["noise"], ".0%")} if results["noise"].any() else {}
        columns |= {"a": list(tests["a"]), "b": list(map(Text, tests["b"]))}
        columns |= {
            "MAE of a - b": format_numbers(tests["difference"], "+.3f"),
            "p": format_numbers(tests["p_value"], ".3f"),
        }
        yield build_table(
            columns, width, "a", ["bold" if p < 0.05 else "" for p in tests["p_value"]]
        )
        yield text_line("Below 0, a is better. p is from the corrected paired t-test.")
    yield from render_skipped(evaluation)


def render_model_summary(summary: ModelSummary, width: int) -> Lines:
    link = f" ({summary.link})" if summary.link else ""
    yield text_line(f"Fitted the {summary.model} model{link} to {summary.rows:,} rows", "bold")
    yield text_line(f"Grades, low to high: {quote_list(summary.grades, 30)}", "")
    if summary.coefficients is None:
        yield text_line(f"Attributes: {quote_list(summary.selected, 30)}", "")
    else:
        table = summary.coefficients
        columns: dict[str, list[Any]] = {
            "attribute": list(table["name"]),
            "estimate": format_numbers(table["estimate"], "#.4g"),
            "std error": format_numbers(table["std_error"], "#.4g"),
            "p": [
                text.replace("0.0000", "<0.0001")
                for text in format_numbers(table["p_value"], ".4f")
            ],
        }
        yield build_table(columns, width, "attribute", [""] * len(table))
        yield from (text_line(line, "") for line in summary._footnotes())
    yield from render_skipped(summary)


def render_predictions(result: Predictions, width: int) -> Lines:
    yield text_line(f"Graded {format_count(result.rows, 'row')}", "bold")
    shown, hidden = take_head_and_tail(result.to_frame())
    columns: dict[str, list[Any]] = {"row": format_row_labels(shown)}
    columns["grade"] = [
        Text("-" if pd.isna(grade) else truncate_middle(grade, 24), "bold")
        for grade in shown["grade"]
    ]
    chances = {
        f"P({truncate_middle(key[2:], 12)})": format_numbers(shown[key], ".0%")
        for key in shown.columns[3:]
    }
    if sum(len(title) + 2 for title in chances) < width - 24:
        columns |= chances
    yield build_rows_table(columns, hidden, width)
    if hidden:
        yield text_line("--format csv and --json list every row.")
