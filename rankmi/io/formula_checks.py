"""Stop a run that would use a workbook's formulas although they were never calculated."""

from rankmi.errors import InputError
from rankmi.io.cell_addresses import parse_cell_range
from rankmi.io.formulas import Formula
from rankmi.io.options import ColumnRequest, Source
from rankmi.io.used_columns import find_columns_to_check
from rankmi.messages import format_option
from rankmi.names import Name, deduplicate_names, quote_list

_ADVICE = "Open the workbook in a spreadsheet program, recalculate it and save it."


def check_formulas(
    formulas: list[Formula], header: list[Name], source: Source, request: ColumnRequest
) -> None:
    """Raise `InputError` if an uncalculated formula is in a column that the run uses.

    `header` has a name, or "", for every column of the sheet or of the range `source.cells`.
    """
    if not formulas or source.no_tidy:
        return
    columns, _, _ = parse_cell_range("A1" if source.cells is None else source.cells)
    names, _ = deduplicate_names(header)
    name_by_column = dict(enumerate(names, columns.start))
    checked = find_columns_to_check(names, source, request)
    in_use = [formula for formula in formulas if name_by_column.get(formula.column) in checked]
    if not in_use:
        return
    faulty = list(dict.fromkeys(name_by_column[formula.column] for formula in in_use))
    has_names = all(header[formula.column - columns.start] for formula in in_use)
    if has_names and 2 * len(faulty) <= len(names):
        alternative = f"Or leave out {quote_list(faulty)} with {format_option('exclude', faulty)}."
    else:  # Such formulas are most likely a row of totals, or a block beside the table.
        alternative = f"Or choose a range without them with {format_option('cells')}."
    raise make_uncalculated_error(in_use, alternative)


def make_uncalculated_error(formulas: list[Formula], alternative: str = "") -> InputError:
    """Return the error for these formulas. `alternative` is a sentence with a second remedy."""
    first = formulas[0]
    return InputError(
        "The workbook was never calculated, so its formulas have no values, as in cell "
        f"{first.letters}{first.row}. {_ADVICE} {alternative}".rstrip()
    )
