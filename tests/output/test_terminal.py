import io

from rich.console import Console

import rankmi
from rankmi.cli.streams import as_text
from rankmi.output.terminal import rankings


def test_forty_columns_keep_the_numbers_and_drop_the_bars(samples):
    def shown(view, result):
        text = as_text(view(result, 40), Console(file=io.StringIO(), width=40))
        assert "█" not in text and max(map(len, text.splitlines())) <= 40
        return text

    selection = rankmi.select(samples / "countries.csv")
    assert all(f"{s:.4f}" in shown(selection.selection_view, selection) for s in selection.scores)
    ranking = rankmi.rank(samples / "countries.csv", intervals=5)
    last = ranking.to_frame().dropna(subset="rank").iloc[-1]
    text = shown(rankings.ranking_view, ranking)
    assert f"{last.score:.4f}" in text and f"{last.rank_low} to {last.rank_high}" in text
