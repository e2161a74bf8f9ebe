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

NAMES = [
    "<b>bold</b>",
    "$_$",
    "=1+1",
    "人均国内生产总值" * 4,
    "Maximum WWW speed, " * 6,
    "x\x01" * 40,
]


@pytest.fixture
def odd(related):
    return related.set_axis(NAMES, axis=1).assign(
        id=[f"<i>{i}" + "long" * (i % 20) for i in range(120)]
    )


def test_clustering_puts_related_features_next_to_each_other():
    random = np.random.default_rng(0)
    table = np.tile(random.normal(size=(200, 3)), 4) + 0.5 * random.normal(size=(200, 12))
    groups = reorder_by_clustering(rankmi.rmi_matrix(table)).columns % 3
    assert np.count_nonzero(np.diff(groups)) == 2


@pytest.mark.parametrize("command", ["select", "matrix", "rank --higher-is-better=*"])
def test_plot_writes_png_and_svg_with_names_as_text(run, write, odd, tmp_path, command):
    path = write(odd.assign(id=[f"$_${i}" for i in range(120)]).to_csv(index=False))
    for name in ("p.svg", "p.PNG"):
        run(*command.split(), path, "--plot", tmp_path / name)
    assert "$_$" in "".join(ElementTree.parse(tmp_path / "p.svg").getroot().itertext())
    assert (tmp_path / "p.PNG").read_bytes().startswith(b"\x89PNG")


def test_a_scores_plot_claims_no_direction_without_an_anchor(run, samples, tmp_path):
    def plotted(*options):
        run("select", samples / "countries.csv", *options, "--plot", tmp_path / "p.svg")
        return (tmp_path / "p.svg").read_text("utf-8")

    assert "lower comes first" in plotted()
    unguided = plotted("--columns=area", "--columns=population")
    assert "against the top one" in unguided and "comes first" not in unguided


def test_evaluate_with_noise_plots_the_models_and_prints_the_noise_level(run, samples, tmp_path):
    arguments = ["--target", "stars", "--noise", 0.5, "--repeats", 1, "--format", "table"]
    shown = run("evaluate", samples / "graded.csv", *arguments, "--plot", tmp_path / "n.svg").stdout
    assert "usvor" in (tmp_path / "n.svg").read_text() and "50%" in shown


@pytest.mark.parametrize("width", [canvas.DEFAULT_WIDTH, 3.7])
def test_no_label_is_clipped_or_overlaps(odd, width):
    odd = odd.rename(columns={NAMES[3]: "plain"})  # its width depends on the fonts installed
    wide = pd.concat(
        [odd[NAMES[4]].sample(frac=1, random_state=i, ignore_index=True) for i in range(24)], axis=1
    )
    for draw in [
        rankmi.select(odd, 3)._draw,
        rankmi.select(wide, 3)._draw,
        partial(figures.plot_matrix, rankmi.rmi_matrix(odd)),
        partial(figures.plot_matrix, rankmi.rmi_matrix(wide)),
        answering.rank(odd, intervals=5)._draw,
        answering.rank(odd)._draw,
    ]:
        with canvas.plot_style():
            figure = draw(canvas.Canvas(width)).figure
            FigureCanvasAgg(figure)._draw()
            axes = figure.axes[0]
            texts = [*figure.texts, *axes.texts, *axes.get_yticklabels(), axes.xaxis.label]
            boxes = [text.get_window_extent() for text in texts if text.get_text()]
        assert all(figure.bbox.contains(*b.p0) and figure.bbox.contains(*b.p1) for b in boxes)
        assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_plots_neither_use_nor_change_the_users_matplotlib_settings(related):
    selection = rankmi.select(related)

    def picture(_=None):
        return canvas.render_image(selection._draw, "svg")[0]

    plain = picture()
    with matplotlib.rc_context(
        {"axes.facecolor": "black", "font.size": 30, "savefig.bbox": "tight"}
    ):
        with ThreadPoolExecutor(3) as pool:
            assert set(pool.map(picture, range(6))) == {plain}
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
        own = Figure().subplots()
        assert result.plot(own) is own and own.has_data() and own.get_title("left")
        assert result.plot().figure is pyplot.gcf()
    pyplot.close("all")


def test_labels_that_shorten_to_the_same_text_stay_distinct():
    labels = fit_distinct_labels(
        [f"{'University of ' * 3}{name}{' at large' * 4}" for name in "AB"], 1.5
    )
    assert len(set(labels)) == 2


def test_dollars_stay_text_on_the_users_own_axes(odd):
    own = Figure().subplots()
    own.figure.savefig(io.BytesIO())  # so that its ticks exist already
    rankmi.select(odd.rename(columns={"$_$": r"$\oops$"})).plot(own)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        own.figure.savefig(drawn := io.StringIO(), format="svg")
    assert r"$\oops$" in "".join(ElementTree.fromstring(drawn.getvalue()).itertext())


def test_a_notebooks_backend_does_not_break_the_command(samples, tmp_path):
    environment = os.environ | {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    call = ["-m", "rankmi", "select", samples / "graded.csv", "--plot", tmp_path / "p.png"]
    subprocess.run([sys.executable, *call], env=environment, check=True, capture_output=True)
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_sixty_groups_get_labels_that_do_not_overlap():
    random = np.random.default_rng(0)
    sizes = [20] + [3] * 59
    values = random.normal(size=(1500, 60)).repeat(sizes, axis=1)
    found = rankmi.groups(values + 0.6 * random.normal(size=values.shape))
    axes = found.plot()
    axes.figure.canvas._draw()
    names = axes.get_yticklabels()
    assert len(names) == 60 and names[0].get_text().startswith("20 in ")
    boxes = [name.get_window_extent() for name in names]
    assert not any(one.overlaps(other) for one, other in zip(boxes, boxes[1:], strict=False))
    means = axes.images[0].get_array()
    assert means.diagonal().min() > 0.4 and np.triu(means, 1).max() < 0.1
