"""Plots: their labels, their layout, and their independence of the user's settings."""

import io
import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from xml.etree import ElementTree

import answering
import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import rankmi
from rankmi.measures.matrix import reorder_by_clustering
from rankmi.output.plots import canvas, figures
from rankmi.output.plots.labels import fit_distinct_labels

ODD_NAMES = [
    "<b>bold</b>",
    "$_$",
    "=1+1",
    "人均国内生产总值" * 4,
    "Maximum WWW speed, " * 6,
    "x\x01" * 40,
]


@pytest.fixture
def odd_table(related):
    """A table whose names and labels are long, or look like markup, mathematics or formulas."""
    return related.set_axis(ODD_NAMES, axis=1).assign(
        id=[f"<i>{i}" + "long" * (i % 20) for i in range(120)]
    )


def test_clustering_puts_related_features_next_to_each_other():
    random = np.random.default_rng(0)
    table = np.tile(random.normal(size=(200, 3)), 4) + 0.5 * random.normal(size=(200, 12))
    groups = reorder_by_clustering(rankmi.rmi_matrix(table)).columns % 3
    assert np.count_nonzero(np.diff(groups)) == 2


@pytest.mark.parametrize("command", ["select", "matrix", "rank --higher-is-better=*"])
def test_plot_writes_png_and_svg_with_names_as_text(run, write, odd_table, tmp_path, command):
    path = write(odd_table.assign(id=[f"$_${i}" for i in range(120)]).to_csv(index=False))
    for name in ("p.svg", "p.PNG"):
        run(*command.split(), path, "--plot", tmp_path / name)
    assert "$_$" in "".join(ElementTree.parse(tmp_path / "p.svg").getroot().itertext())
    assert (tmp_path / "p.PNG").read_bytes().startswith(b"\x89PNG")


def test_a_scores_plot_claims_no_direction_without_an_anchor(run, samples, tmp_path):
    def plot_as_svg(*options):
        run("select", samples / "countries.csv", *options, "--plot", tmp_path / "p.svg")
        return (tmp_path / "p.svg").read_text("utf-8")

    assert "lower is better" in plot_as_svg("--lower-is-better=infant_mortality_rate")
    unanchored = plot_as_svg()
    assert "falls with the top feature" in unanchored and "is better" not in unanchored


@pytest.mark.parametrize("named", [{}, {"lower_is_better": "infant_mortality_rate"}])
@pytest.mark.parametrize("is_on_users_axes", [False, True])
def test_the_legend_explains_the_colour_of_every_bar(samples, named, is_on_users_axes):
    selection = rankmi.select(samples / "countries.csv", k=8, **named)
    user_axes = Figure().add_subplot() if is_on_users_axes else None
    axes = selection._draw(canvas.Canvas(user_axes=user_axes))
    legend = axes.get_legend() or axes.figure.legends[0]
    entries = zip(legend.get_patches(), legend.get_texts(), strict=True)
    meanings = {patch.get_facecolor(): text.get_text() for patch, text in entries}
    explained = [meanings[bar.get_facecolor()] for bar in axes.patches]
    signs = [text.get_text()[-1] for text in axes.texts]
    assert [meaning[0] for meaning in explained[:8]] == signs[:8]
    assert set(explained[8:]) == {"not selected"} and set(explained) == set(meanings.values())


def test_evaluate_with_noise_plots_the_models_and_prints_the_noise_level(run, samples, tmp_path):
    arguments = ["--target", "stars", "--noise", 0.5, "--repeats", 1, "--format", "table"]
    output = run(
        "evaluate", samples / "graded.csv", *arguments, "--plot", tmp_path / "n.svg"
    ).stdout
    assert "usvor" in (tmp_path / "n.svg").read_text() and "50%" in output


@pytest.mark.parametrize("width", [canvas.DEFAULT_WIDTH, 3.7])
def test_no_label_is_clipped_or_overlaps(odd_table, width):
    # The length of the Chinese name depends on the installed fonts, so it is replaced.
    odd_table = odd_table.rename(columns={ODD_NAMES[3]: "plain"})
    wide = pd.concat(
        [
            odd_table[ODD_NAMES[4]].sample(frac=1, random_state=i, ignore_index=True)
            for i in range(24)
        ],
        axis=1,
    )
    for draw in [
        rankmi.select(odd_table, 3)._draw,
        rankmi.select(wide, 3)._draw,
        partial(figures.plot_matrix, rankmi.rmi_matrix(odd_table)),
        partial(figures.plot_matrix, rankmi.rmi_matrix(wide)),
        answering.rank(odd_table, intervals=5)._draw,
        answering.rank(odd_table)._draw,
    ]:
        with canvas.plot_style():
            figure = draw(canvas.Canvas(width)).figure
            FigureCanvasAgg(figure).draw()
            axes = figure.axes[0]
            texts = [*figure.texts, *axes.texts, *axes.get_yticklabels(), axes.xaxis.label]
            boxes = [text.get_window_extent() for text in texts if text.get_text()]
            boxes += [legend.get_window_extent() for legend in figure.legends]
        assert all(figure.bbox.contains(*b.p0) and figure.bbox.contains(*b.p1) for b in boxes)
        assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_plots_neither_use_nor_change_the_users_matplotlib_settings(related):
    selection = rankmi.select(related)

    def render_svg(_=None):
        return canvas.render_image(selection._draw, "svg")[0]

    expected = render_svg()
    with matplotlib.rc_context(
        {"axes.facecolor": "black", "font.size": 30, "savefig.bbox": "tight"}
    ):
        with ThreadPoolExecutor(3) as pool:
            assert set(pool.map(render_svg, range(6))) == {expected}
        assert matplotlib.rcParams["font.size"] == 30


def test_each_result_plots_on_given_axes_or_on_a_new_pyplot_figure(related):
    from matplotlib import pyplot

    grades = pd.qcut(related["a"], 3, labels=False)
    evaluation = rankmi.evaluate(related, grades, k=2, model="svor", repeats=1)
    for result in (
        rankmi.select(related),
        answering.rank(related),
        rankmi.groups(related),
        evaluation,
    ):
        user_axes = Figure().subplots()
        assert (
            result.plot(user_axes) is user_axes
            and user_axes.has_data()
            and user_axes.get_title("left")
        )
        assert result.plot().figure is pyplot.gcf()
    pyplot.close("all")


def test_labels_that_shorten_to_the_same_text_stay_distinct():
    labels = fit_distinct_labels(
        [f"{'University of ' * 3}{name}{' at large' * 4}" for name in "AB"], 1.5
    )
    assert len(set(labels)) == 2


def test_dollars_stay_text_on_the_users_own_axes(odd_table):
    user_axes = Figure().subplots()
    user_axes.figure.savefig(io.BytesIO())  # This creates the ticks before rankmi plots.
    rankmi.select(odd_table.rename(columns={"$_$": r"$\oops$"})).plot(user_axes)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        user_axes.figure.savefig(svg := io.StringIO(), format="svg")
    assert r"$\oops$" in "".join(ElementTree.fromstring(svg.getvalue()).itertext())


def test_a_notebooks_backend_does_not_break_the_command(samples, tmp_path):
    environment = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    arguments = ["-m", "rankmi", "select", samples / "graded.csv", "--plot", tmp_path / "p.png"]
    subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_sixty_groups_get_labels_that_do_not_overlap():
    random = np.random.default_rng(0)
    sizes = [20] + [3] * 59
    values = random.normal(size=(1500, 60)).repeat(sizes, axis=1)
    grouping = rankmi.groups(values + 0.6 * random.normal(size=values.shape))
    axes = grouping.plot()
    axes.figure.canvas.draw()
    names = axes.get_yticklabels()
    assert len(names) == 60 and names[0].get_text().startswith("20 in ")
    boxes = [name.get_window_extent() for name in names]
    assert not any(one.overlaps(other) for one, other in zip(boxes, boxes[1:], strict=False))
    means = axes.images[0].get_array()
    assert means.diagonal().min() > 0.4 and np.triu(means, 1).max() < 0.1
