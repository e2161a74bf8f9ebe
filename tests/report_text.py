"""A report as its reader sees it, without the markup."""

import html
import re


def words(markup):
    return " ".join(
        html.unescape(
            re.sub(r"<(style|script).*?>.*?</\1>|<[^>]*>", "", markup, flags=re.S)
        ).split()
    )


def section(markup, name):
    return words(markup.split(f'<section id="{name}">')[1].split("</section>")[0])


def summary(markup):
    return words(markup.split("<header>")[1].split("<nav")[0]).split("not yours ")[1]
