"""The terminal views of `rankmi evaluate`, `rankmi fit` and `rankmi predict`."""

import pandas as pd
from rich.text import Text

from rankmi.names import format_count, quote_list
from rankmi.ordinal.evaluation import Evaluation
from rankmi.ordinal.grader import Predictions
from rankmi.ordinal.summary import ModelSummary
from rankmi.output.terminal.tables import (
    COLUMN_SPACING,
    MAX_CELL_WIDTH,
    Lines,
    TableColumns,
    build_rows_table,
    build_table,
    footnote,
    format_numbers,
    render_skipped,
    take_head_and_tail,
    text_line,
)
from rankmi.text import format_row_labels, truncate_middle

_MAX_NAMES_LISTED = 30
_SIGNIFICANCE_LEVEL = 0.05  # A comparison with a smaller p-value is shown in bold.
# These widths are in terminal cells.
_GRADE_HEADING_WIDTH = 12
_LABEL_AND_GRADE_WIDTH = 24


def render_evaluation(evaluation: Evaluation, width: int) -> Lines:
    """Yield the cross-validated errors of the models, and the tests that compare them."""
    yield text_line(
        f"Cross-validated on {evaluation.rows:,} rows, with {evaluation.folds} folds "
        f"and {format_count(evaluation.repeats, 'repeat')}",
        "bold",
    )
    yield text_line(f"Selected most often: {quote_list(evaluation.selected, _MAX_NAMES_LISTED)}")
    has_noise = bool(evaluation.results["noise"].any())
    yield from _render_errors(evaluation.results, has_noise, width)
    comparisons = evaluation.comparisons.query("metric == 'mae'").dropna(subset="p_value")
    if len(comparisons):
        yield Text()
        yield from _render_comparisons(comparisons, has_noise, width)
    yield from render_skipped(evaluation)


def _render_errors(results: pd.DataFrame, has_noise: bool, width: int) -> Lines:
    columns: TableColumns = {}
    if has_noise:
        columns["noise"] = format_numbers(results["noise"], ".0%")
    columns["model"] = list(results["model"])
    columns["features"] = list(map(Text, results["subset"]))
    for metric in ("mze", "mae"):
        pairs = zip(results[metric], results[f"{metric}_sd"], strict=True)
        columns[metric.upper()] = [f"{mean:.3f} ± {deviation:.3f}" for mean, deviation in pairs]
    row_styles = ["" if subset == "selected" else "dim" for subset in results["subset"]]
    yield build_table(columns, width, "model", row_styles)
    yield footnote("MZE, the mean zero-one error, is the share of rows that get the wrong grade.")
    yield footnote("MAE, the mean absolute error, is measured in grades.")
    yield footnote("± gives one standard deviation over the folds.")


def _render_comparisons(comparisons: pd.DataFrame, has_noise: bool, width: int) -> Lines:
    columns: TableColumns = {}
    if has_noise:
        columns["noise"] = format_numbers(comparisons["noise"], ".0%")
    columns["model A"] = list(comparisons["a"])
    columns["model B"] = list(map(Text, comparisons["b"]))
    columns["MAE of A - B"] = format_numbers(comparisons["difference"], "+.3f")
    columns["p-value"] = format_numbers(comparisons["p_value"], ".3f")
    row_styles = ["bold" if p < _SIGNIFICANCE_LEVEL else "" for p in comparisons["p_value"]]
    yield build_table(columns, width, "model A", row_styles)
    yield footnote("A negative difference means that model A is better.")
    yield footnote("The p-values come from the corrected paired t-test.")


def render_model_summary(summary: ModelSummary, width: int) -> Lines:
    """Yield a fitted model's grades, and its coefficients or, if it has none, its features."""
    link = f" ({summary.link})" if summary.link else ""
    yield text_line(f"Fitted the {summary.model} model{link} to {summary.rows:,} rows", "bold")
    yield text_line(f"Grades, low to high: {quote_list(summary.grades, _MAX_NAMES_LISTED)}")
    coefficients = summary.coefficients
    if coefficients is None:
        yield text_line(f"Features: {quote_list(summary.selected, _MAX_NAMES_LISTED)}")
    else:
        p_values = format_numbers(coefficients["p_value"], ".4f")
        columns: TableColumns = {
            "feature": list(coefficients["name"]),
            "coefficient": format_numbers(coefficients["estimate"], "#.4g"),
            "std error": format_numbers(coefficients["std_error"], "#.4g"),
            "p-value": [text.replace("0.0000", "<0.0001") for text in p_values],
        }
        yield build_table(columns, width, "feature")
        yield from map(text_line, summary._footnotes())
    yield from render_skipped(summary)


def render_predictions(predictions: Predictions, width: int) -> Lines:
    """Yield the grades of the first and last rows, and their probabilities if there is room."""
    yield text_line(f"Predicted the grades of {format_count(predictions.rows, 'row')}", "bold")
    shown, n_hidden = take_head_and_tail(predictions.to_frame())
    grades = [
        "-" if pd.isna(grade) else truncate_middle(grade, MAX_CELL_WIDTH)
        for grade in shown["grade"]
    ]
    columns: TableColumns = {
        "row": format_row_labels(shown),
        "grade": [Text(grade, "bold") for grade in grades],
    }
    probabilities: TableColumns = {}
    # After "row", "id" and "grade", the frame may have a column named "p_<grade>" for each grade.
    for name in shown.columns[3:]:
        grade = truncate_middle(name.removeprefix("p_"), _GRADE_HEADING_WIDTH)
        probabilities[f"P({grade})"] = format_numbers(shown[name], ".0%")
    probabilities_width = sum(len(heading) + COLUMN_SPACING for heading in probabilities)
    if probabilities_width < width - _LABEL_AND_GRADE_WIDTH:
        columns |= probabilities
    yield build_rows_table(columns, n_hidden, width)
    if n_hidden:
        yield footnote("Use --format csv or --json to see every row.")
