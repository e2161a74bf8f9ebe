"""Tables on a narrow terminal."""

import io

from rich.console import Console

import rankmi
from rankmi.cli.streams import render_text
from rankmi.output.terminal.rankings import render_ranking
from rankmi.output.terminal.selection import render_selection


def test_a_narrow_terminal_keeps_the_numbers_and_drops_the_bars(samples):
    def render_narrow(view, result):
        text = render_text(view(result, 40), Console(file=io.StringIO(), width=40))
        assert "█" not in text and max(map(len, text.splitlines())) <= 40
        return text

    selection = rankmi.select(samples / "countries.csv")
    text = render_narrow(render_selection, selection)
    assert all(f"{score:.4f}" in text for score in selection.scores)
    ranking = rankmi.rank(samples / "countries.csv", lower_is_better="birth_rate", intervals=5)
    last = ranking.to_frame().dropna(subset="rank").iloc[-1]
    text = render_narrow(render_ranking, ranking)
    assert f"{last.score:.4f}" in text and f"{last.rank_low} to {last.rank_high}" in text
