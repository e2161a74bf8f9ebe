"""Fallback fonts for the characters that matplotlib's own font lacks, such as Chinese ones."""

from typing import Any

from matplotlib import font_manager
from matplotlib.figure import Figure

DEFAULT_FONT = "DejaVu Sans"  # This font is installed with matplotlib.
_REGULAR_WEIGHT = 400


def add_fallback_fonts(figure: Figure) -> str:
    """Give every text in the figure the installed fonts that its characters need.

    Return the characters that no installed font has, in sorted order.
    """
    texts: list[Any] = figure.findobj(lambda artist: hasattr(artist, "set_fontfamily"))
    missing = {char for text in texts for char in text.get_text() if not char.isascii()}
    families = []
    for family in _list_candidate_families():
        if not missing:
            break
        path = font_manager.findfont(font_manager.FontProperties(family=[family]))
        font = font_manager.get_font(path)
        if supported := {char for char in missing if font.get_char_index(ord(char))}:
            families.append(family)
            missing -= supported
    for text in texts:
        text.set_fontfamily([DEFAULT_FONT, *families])
    return "".join(sorted(missing))


def _list_candidate_families() -> list[str]:
    """Return the names of the regular installed fonts, with the default and sans-serif first."""
    names = [
        font.name
        for font in font_manager.fontManager.ttflist
        if (font.style, font.weight) == ("normal", _REGULAR_WEIGHT)
        # This font claims every character, but shows only a placeholder for it.
        and not font.name.startswith("Last Resort")
    ]
    return sorted(names, key=lambda name: (name != DEFAULT_FONT, "Sans" not in name, name))
