"""Plot labels that fit a given length, without measuring them in any particular font."""

from collections import Counter
from collections.abc import Iterable

from rich.cells import cell_len, chop_cells

from rankmi.messages import make_printable
from rankmi.text import truncate_middle

FONT_SIZE = 9  # This is in points.
_POINTS_PER_INCH = 72

# These are generous widths of characters, as fractions of the font size.
_CHARACTER_WIDTH = 0.58
_CAPITAL_EXTRA_WIDTH = 0.14
_BROAD_EXTRA_WIDTH = 0.3
_BROAD_CHARACTERS = "MWmw@%"

_MIN_LABEL_CHARACTERS = 6


def estimate_inches(text: str) -> float:
    """Return a generous estimate of the printed length of the text's longest line, in inches."""
    lengths = (
        _CHARACTER_WIDTH * cell_len(line)
        + _CAPITAL_EXTRA_WIDTH * sum(map(str.isupper, line))
        + _BROAD_EXTRA_WIDTH * sum(map(line.count, _BROAD_CHARACTERS))
        for line in text.split("\n")
    )
    return max(lengths) * FONT_SIZE / _POINTS_PER_INCH


def fit_label(text: object, max_inches: float, can_wrap: bool = True) -> str:
    """Return a label that fits within `max_inches`, and that matplotlib prints as plain text.

    A long text is wrapped onto a second line if `can_wrap`, and is shortened if that is not enough.
    """
    full_text = make_printable(text)
    max_characters = int(max_inches / estimate_inches("x"))
    # Broad characters take more room than "x", so try ever shorter lines until one fits.
    for line_length in range(max_characters, _MIN_LABEL_CHARACTERS - 1, -1):
        if can_wrap and cell_len(full_text) > line_length:
            label = _wrap_onto_two_lines(full_text, line_length)
        else:
            label = truncate_middle(full_text, line_length)
        if estimate_inches(label) <= max_inches:
            return _escape_dollars(label)
    return _escape_dollars(truncate_middle(full_text, _MIN_LABEL_CHARACTERS))


def fit_distinct_labels(
    names: Iterable[object], max_inches: float, can_wrap: bool = True
) -> list[str]:
    """Return a `fit_label` for each name, numbered where different names would look the same."""
    full_names = [make_printable(name) for name in names]
    labels = [fit_label(name, max_inches, can_wrap) for name in full_names]
    pairs = list(zip(full_names, labels, strict=True))
    n_names_by_label = Counter(label for _, label in set(pairs))
    for index, (name, label) in enumerate(pairs):
        if n_names_by_label[label] > 1:
            labels[index] = fit_label(f"{name} [{index + 1}]", max_inches, can_wrap)
    return labels


def _wrap_onto_two_lines(text: str, line_length: int) -> str:
    """Break the text between two words, unless that would leave the first line mostly empty."""
    first_line = chop_cells(text[: line_length + 1], line_length)[0]
    word_break = max(map(first_line.rfind, " _-")) + 1
    end = word_break if word_break > len(first_line) / 3 else len(first_line)
    return f"{text[:end].rstrip()}\n{truncate_middle(text[end:].lstrip(), line_length)}"


def _escape_dollars(text: str) -> str:
    """Stop matplotlib from reading the text between two dollar signs as mathematics."""
    return text.replace("$", r"\$")
