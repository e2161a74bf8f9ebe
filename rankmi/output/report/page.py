"""The page: each section is a function here or beside, and a template of the same name."""

import re
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup, escape

from rankmi.messages import make_printable
from rankmi.names import format_count
from rankmi.output.report.context import ReportContext
from rankmi.output.report.evidence import (
    build_audit_section,
    build_certainty_section,
    build_comparison_section,
    build_groups_section,
    run_audit,
)
from rankmi.output.report.headline import build_headline
from rankmi.output.report.indicators import build_indicators_section
from rankmi.output.report.provenance import build_provenance_section
from rankmi.output.report.ranking_table import build_ranking_section
from rankmi.text import format_value

_LONG_WORD = re.compile(r"\S{26,}")  # may not fit a phone's line


def render_page(subject: ReportContext, command: str | None) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rankmi.output.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "text": make_printable,
        "name": _name,
        "counted": format_count,
        "shown": _shown,
        "css": _css,
        "written": format_value,
    }
    audited = run_audit(subject)
    return environment.get_template("page.html").render(
        title=subject.title,
        file_name=subject.file_name,
        headline=build_headline(subject, audited),
        rows=build_ranking_section(subject),
        groups=build_groups_section(subject),
        audit=build_audit_section(subject, audited),
        attributes=build_indicators_section(subject),
        certainty=build_certainty_section(subject),
        comparison=build_comparison_section(subject),
        making=build_provenance_section(subject, command),
    )


def _name(name: object) -> Markup:
    """A user's text, in which a long word may break after an underscore, a slash or a comma."""
    text = make_printable(name)
    if not _LONG_WORD.search(text):
        return escape(text)
    return Markup("<wbr>").join(re.split(r"(?<=[_/,])(?=\w)", text))


def _shown(value: Any, form: str) -> str:
    return "–" if pd.isna(value) else format(value, form)


def _css(name: object) -> Markup:
    """As the inside of a CSS string."""
    return Markup(re.sub(r"[^\w ]", lambda match: f"\\{ord(match[0]):06x} ", make_printable(name)))
