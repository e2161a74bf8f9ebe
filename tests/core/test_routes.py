"""Every route against the definition, on both sides of each of its boundaries."""

import os
import subprocess
import sys

import naive
import numpy as np
import pytest

from rankmi.core.encoding import array_to_sortable, encode_ranks
from rankmi.core.engine import routes
from rankmi.core.engine.tiles import list_tile_pairs


@pytest.fixture
def taken(monkeypatch):
    """Sends even one pair down its special route, and lists the routes that were taken."""
    names = []

    def watch(owner, name):
        kernel = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: (names.append(name), kernel(*given)))

    monkeypatch.setattr(routes, "_WORTH_A_ROUTE", 1)
    monkeypatch.setattr(routes.direct, "_MOST_CELLS", 0)
    watch(routes.direct, "plain_pairs")
    watch(routes.short, "short_pairs")
    watch(routes.contingency, "bitset_pairs")
    watch(routes.contingency, "tabulated_pairs")
    watch(routes.levels, "level_pairs")
    watch(routes, "untied_pairs")
    watch(routes, "tied_pairs")
    return names


def columns_of(rows, levels, gaps, seed=0):
    """Related columns with exactly these numbers of levels."""
    random = np.random.default_rng([seed, rows])
    hidden, table = random.normal(size=rows), np.full((len(levels), rows), np.nan)
    for column, count in zip(table, levels, strict=True):
        present = random.permutation(rows)[gaps:]
        count = count if count > 0 else len(present) + count
        codes = np.sort(np.r_[np.arange(count), random.integers(count, size=len(present) - count)])
        noisy = random.choice([-1, 1]) * hidden + random.normal(size=rows)
        column[present[np.argsort(noisy[present])]] = codes
    return table


def check(table, left=1):
    ranked = encode_ranks([array_to_sortable(column) for column in table], table.shape[1])
    blocks = ranked.take(slice(left)), ranked.take(slice(left, None))
    pairs = list_tile_pairs(*blocks)
    for found, (a, b) in zip(
        routes.compute_rmi_orientations(*blocks, pairs).T, pairs.T, strict=True
    ):
        u, v = table[a], table[left + b]
        assert found[4] == np.count_nonzero(~np.isnan(u + v))
        if found[4]:
            assert found[:4] == pytest.approx(naive.long_orientations(u, v), abs=1e-10)


# Levels of 0 or less are counted down from the number of filled cells.
@pytest.mark.parametrize("gaps", [0, 1, 40])
@pytest.mark.parametrize(
    ("rows", "levels", "route"),
    [
        (255, (0, 0), "short"),
        (255, (2, 100), "short"),
        (256, (0, 0), "untied"),
        (256, (12, 12), "bitset"),
        (319, (2, 5), "bitset"),
        (321, (1, 5), "bitset"),
        (256, (13, 12), "tabulated"),
        (300, (29, 29), "tabulated"),
        (299, (29, 29), "level"),
        (5000, (900, 70), "level"),
        (1000, (-1, -1), "untied"),
        (1000, (-62, 0), "untied"),
        (1000, (-63, 0), "level"),
        (1000, (-30, -30), "untied"),
        (1000, (-60, -60), "level"),
        (5000, (31, 1983), "level"),
        (5000, (1983, 1984), "level"),
        (5000, (0, 32), "level"),
        (5000, (5, 0), "level"),
        (5000, (1984, 1984), "tied"),
        (16385, (-9, -200), "untied"),
        (65534, (300, 1000), "level"),
        (65535, (300, 1000), "level"),
        (70000, (0, -3), "untied"),
    ],
)
def test_expected_route_matches_the_definition_on_each_side_of_its_limits(
    taken, rows, levels, route, gaps
):
    check(columns_of(rows, levels, gaps))
    assert set(taken) == {f"{route}_pairs"}


@pytest.mark.parametrize("rows", [2, 3, 5, 63, 64, 65, 129, 254, 255])
def test_short_route_matches_the_definition_in_every_lane(taken, rows):
    levels = np.random.default_rng(rows).integers(1, rows // 2 + 1, 34).tolist()
    parts = [columns_of(rows, [0, *levels], gaps, gaps) for gaps in (0, rows // 2)]
    check(np.vstack([parts[1][:2], parts[0], parts[1][2:]]), left=3)
    assert taken == ["short_pairs"]


@pytest.mark.parametrize("rows", [255, 600])
def test_equal_reversed_and_disjoint_columns_match_the_definition(taken, rows):
    u, half = np.arange(rows, dtype=float), np.arange(rows) < rows // 2
    tied = np.where(u < 6, 0, np.where(u > rows - 4, rows, u))
    table = np.array(
        [u, -u, tied, -tied, u // 3, np.where(half, u, np.nan), np.where(half, np.nan, u)]
    )
    check(np.vstack([table, table]), left=len(table))


def test_one_tile_can_use_all_five_routes_for_long_columns(taken):
    table = columns_of(4000, [3, 5, 40, 500, 3000, -2, 0], gaps=7)
    check(np.vstack([table, table]), left=len(table))
    assert len(set(taken)) == 5


def test_small_job_compiles_only_one_route(taken, monkeypatch):
    monkeypatch.setattr(routes, "_WORTH_A_ROUTE", 100_000)
    check(columns_of(300, [3, 5, 40, 0], gaps=0), left=2)
    assert set(taken) == {"level_pairs"}


@pytest.mark.parametrize("gaps", [0, 1, 150])
def test_tiny_table_compiles_no_route(taken, monkeypatch, gaps):
    monkeypatch.setattr(routes.direct, "_MOST_CELLS", 10**6)
    check(columns_of(200, [3, 0, 1, 5, 40, 0], gaps), left=2)
    assert taken == ["plain_pairs"]


def test_routes_match_the_definition_on_a_generic_processor():
    chosen = "test_one_tile or test_equal_reversed or (65535 and level-40)"
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        __file__,
        "-k",
        chosen,
    ]
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    assert "4 passed" in subprocess.check_output(command, env=environment, text=True)
