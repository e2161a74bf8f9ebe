"""Fallback fonts."""

from typing import Any

from matplotlib import font_manager
from matplotlib.figure import Figure


def add_fallback_fonts(figure: Figure) -> str:
    texts: list[Any] = figure.findobj(lambda artist: hasattr(artist, "set_fontfamily"))
    missing = {letter for text in texts for letter in text.get_text() if not letter.isascii()}
    families = []
    fonts = font_manager.fontManager.ttflist
    for font in sorted(
        fonts, key=lambda f: (f.name != "DejaVu Sans", "Sans" not in f.name, f.name)
    ):
        if (
            missing
            and (font.style, font.weight) == ("normal", 400)
            and not font.name.startswith("Last Resort")
        ):
            face = font_manager.get_font(
                font_manager.findfont(font_manager.FontProperties(family=[font.name]))
            )
            if drawn := {letter for letter in missing if face.get_char_index(ord(letter))}:
                families.append(font.name)
                missing -= drawn
    for text in texts:
        text.set_fontfamily(["DejaVu Sans", *families])
    return "".join(sorted(missing))
