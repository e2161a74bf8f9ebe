"""Extract the text of a report as its reader sees it, without the markup."""

import html
import re

_MARKUP = re.compile(r"<(style|script).*?>.*?</\1>|<[^>]*>", re.DOTALL)


def visible_text(markup):
    """Return the text without tags, styles or scripts, and with single spaces between words."""
    text = html.unescape(_MARKUP.sub("", markup))
    return " ".join(text.split())


def section_text(markup, section_id):
    """Return the text of the section with this id."""
    section = markup.split(f'<section id="{section_id}">')[1].split("</section>")[0]
    return visible_text(section)


def headline_text(markup):
    """Return the opening summary, without the title or the flag for custom weights before it."""
    header = markup.split("<header>")[1].split("<nav")[0]
    return visible_text(header).split("not yours ")[1]
