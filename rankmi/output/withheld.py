"""Keep the rows and columns that the user left out from being named in a workbook."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from rankmi.messages import COMPARISON_KEY
from rankmi.names import Name, as_list, find_exact_matches, match_columns, quote_text
from rankmi.results import Result

_EXCLUSION_OPTIONS = ("exclude", "where_not", "drop_rows")
_COLUMN_OPTIONS = (
    "higher_is_better",
    "lower_is_better",
    "id",
    "columns",
    "order",
    "weight",
    "na_values",
)
_QUOTED_TEXT = re.compile(r"(?<!\w)'.+?'(?!\w)", re.DOTALL)


class Invocation(NamedTuple):
    """A command as it was run, with the options that differ from their defaults."""

    command: str
    files: list[str]
    options: dict[str, Any]


class Withheld:
    """What a shared file must not name, given a result and the options of its command.

    Attributes
    ----------
    columns : set of str
        The columns that `exclude` left out.
    """

    def __init__(self, result: Result, options: Mapping[str, Any]) -> None:
        self._result = result
        self._options = options
        self._all_columns = result._all_columns_frame()["name"].tolist()
        excluded = [name for name, reason in result.skipped.items() if reason == "excluded"]
        self.columns = {
            str(name)
            for pattern in as_list(options.get("exclude"))
            for name in match_columns(pattern, excluded)
        }
        self._n_filters = len(options.get("where") or ()) + sum(
            bool(options.get(keyword)) for keyword in ("where_not", "drop_rows")
        )

    def select_public_options(self) -> dict[str, Any]:
        """Return the options, without any that may name a row or column that was left out."""
        return {
            keyword: value
            for keyword, value in self._options.items()
            if not self._is_private_option(keyword, value)
        }

    def _is_private_option(self, keyword: str, value: Any) -> bool:
        if keyword in _EXCLUSION_OPTIONS:
            return True
        names = list(value) if isinstance(value, dict) else as_list(value)
        if keyword == "where":
            # Every remaining row has the value of a condition with only one. Among several values,
            # one may name a row that another filter then removed.
            has_alternatives = any(len(as_list(values)) > 1 for values in value.values())
            names += [match[1] for key in names if (match := COMPARISON_KEY.fullmatch(key))]
            may_name_row = has_alternatives and self._n_filters > 1
            return may_name_row or self._has_withheld_column(names)
        if keyword == "keep":
            names_a_row = not all(match_columns(name, self._all_columns) for name in names)
            return (names_a_row and self._n_filters > 0) or self._has_withheld_column(names)
        return keyword in _COLUMN_OPTIONS and self._has_withheld_column(names)

    def _has_withheld_column(self, names: list[Name]) -> bool:
        return bool(find_exact_matches(names, list(self.columns)))

    def select_public_notes(self) -> list[str]:
        """Return the result's footnotes and warnings, without any that may name what was left out.

        A warning can date from before the filters, when the reader still saw every row. So with a
        filter, a warning stays only if all that it quotes is a name that the result shows anyway.
        """
        warnings = self._result.warnings
        if self._n_filters and warnings:
            frame = self._result.to_frame()
            labels = frame["id"].tolist() if list(frame.columns[:2]) == ["row", "id"] else []
            shown = set(map(quote_text, [*self._all_columns, *frame.columns, *labels]))
            warnings = [note for note in warnings if shown.issuperset(_QUOTED_TEXT.findall(note))]
        private = [quote_text(name) for name in self.columns]
        notes = [*self._result._footnotes(), *warnings]
        return [note for note in notes if not any(name in note for name in private)]
