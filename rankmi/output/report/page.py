"""Render the report as one self-contained HTML page."""

import re
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup, escape

from rankmi.messages import make_printable
from rankmi.names import format_count
from rankmi.output.report.audit_section import build_audit_section, run_audit
from rankmi.output.report.comparison import build_comparison_section
from rankmi.output.report.context import ReportContext
from rankmi.output.report.evidence import (
    build_certainty_section,
    build_groups_section,
)
from rankmi.output.report.headline import build_headline
from rankmi.output.report.indicators import build_indicators_section
from rankmi.output.report.left_out import group_left_out_columns
from rankmi.output.report.provenance import build_provenance_section
from rankmi.output.report.ranking_table import build_ranking_section
from rankmi.text import format_value

_LONG_WORD = re.compile(r"\S{26,}")  # A word this long may not fit across a phone's screen.
_BREAK_POINT = re.compile(r"(?<=[_/,])(?=\w)")


def render_page(context: ReportContext, command: str | None) -> str:
    """Return the report's HTML. `command` is the call that made it, to show in the last section.

    Each section's template reads the variable of the same name. A section whose data are None is
    left out.
    """
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rankmi.output.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "printable": make_printable,
        "breakable": _add_break_points,
        "css_string": _escape_css_string,
        "format_count": format_count,
        "format_number": _format_number,
        "format_value": format_value,
    }
    environment.globals["period_word"] = context.period_word
    environment.globals["row_word"], environment.globals["rows_word"] = context.row_words
    audit = run_audit(context)
    return environment.get_template("page.html").render(
        title=context.title,
        file_name=context.file_name,
        headline=build_headline(context, audit),
        left_out=group_left_out_columns(context),
        ranking=build_ranking_section(context),
        groups=build_groups_section(context),
        audit=build_audit_section(context, audit),
        indicators=build_indicators_section(context),
        certainty=build_certainty_section(context),
        comparison=build_comparison_section(context),
        provenance=build_provenance_section(context, command),
    )


def _add_break_points(value: object) -> Markup:
    """Escape a user's text. If it has a long word, let it break after "_", "/" and ","."""
    text = make_printable(value)
    if not _LONG_WORD.search(text):
        return escape(text)
    return Markup("<wbr>").join(_BREAK_POINT.split(text))


def _format_number(value: Any, format_spec: str) -> str:
    """Format a number, or return a dash for a missing value."""
    return "–" if pd.isna(value) else format(value, format_spec)


def _escape_css_string(value: object) -> Markup:
    """Escape a user's text for use between the quotes of a CSS string."""
    text = make_printable(value)
    return Markup(re.sub(r"[^\w ]", lambda match: f"\\{ord(match[0]):06x} ", text))
