"""The page: each section is a function here or beside, and a template of the same name."""

import re
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup, escape

from rankmi.names import counted
from rankmi.output.report.attributes import attributes
from rankmi.output.report.evidence import audit, audit_for, certainty, comparison, groups
from rankmi.output.report.headline import headline
from rankmi.output.report.making import making
from rankmi.output.report.rows import rows
from rankmi.output.report.subject import Subject
from rankmi.spelling import printable
from rankmi.text import as_written

_LONG_WORD = re.compile(r"\S{26,}")  # may not fit a phone's line


def page(subject: Subject, command: str | None) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rankmi.output.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "text": printable,
        "name": _name,
        "counted": counted,
        "shown": _shown,
        "css": _css,
        "written": as_written,
    }
    audited = audit_for(subject)
    return environment.get_template("page.html").render(
        title=subject.title,
        file_name=subject.file_name,
        headline=headline(subject, audited),
        rows=rows(subject),
        groups=groups(subject),
        audit=audit(subject, audited),
        attributes=attributes(subject),
        certainty=certainty(subject),
        comparison=comparison(subject),
        making=making(subject, command),
    )


def _name(name: object) -> Markup:
    """A user's text, in which a long word may break after an underscore, a slash or a comma."""
    text = printable(name)
    if not _LONG_WORD.search(text):
        return escape(text)
    return Markup("<wbr>").join(re.split(r"(?<=[_/,])(?=\w)", text))


def _shown(value: Any, form: str) -> str:
    return "–" if pd.isna(value) else format(value, form)


def _css(name: object) -> Markup:
    """As the inside of a CSS string."""
    return Markup(re.sub(r"[^\w ]", lambda match: f"\\{ord(match[0]):06x} ", printable(name)))
