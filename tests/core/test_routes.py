"""Each RMI route is compared with the definition, on both sides of each of its limits."""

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
def routes_taken(monkeypatch):
    """Send even a single pair to its specialised route, and return a list of the routes called."""
    calls = []

    def spy_on(module, route):
        kernel = getattr(module, f"compute_rmi_{route}")

        def record_and_run(*arguments):
            calls.append(route)
            kernel(*arguments)

        monkeypatch.setattr(module, f"compute_rmi_{route}", record_and_run)

    monkeypatch.setattr(routes, "_MIN_SPECIALISED_WORK", 1)
    monkeypatch.setattr(routes.direct, "_MAX_MEMBERSHIP_CELLS", 0)
    spy_on(routes.direct, "direct")
    spy_on(routes.short, "short")
    spy_on(routes.contingency, "bitset")
    spy_on(routes.contingency, "tabulated")
    spy_on(routes.levels, "levels")
    spy_on(routes, "untied")
    spy_on(routes.tied, "tied")
    return calls


def make_columns(n_rows, level_counts, n_missing, seed=0):
    """Return correlated columns, of shape (n_features, n_rows), with exactly these level counts.

    A count of 0 means that all the values are distinct, and -k means k fewer levels than that.
    """
    random = np.random.default_rng([seed, n_rows])
    latent = random.normal(size=n_rows)
    table = np.full((len(level_counts), n_rows), np.nan)
    for column, count in zip(table, level_counts, strict=True):
        valid_rows = random.permutation(n_rows)[n_missing:]
        n_levels = count if count > 0 else len(valid_rows) + count
        repeats = random.integers(n_levels, size=len(valid_rows) - n_levels)
        codes = np.sort(np.r_[np.arange(n_levels), repeats])
        noisy = random.choice([-1, 1]) * latent + random.normal(size=n_rows)
        column[valid_rows[np.argsort(noisy[valid_rows])]] = codes
    return table


def assert_matches_definition(table, n_left=1):
    """Check the RMI of each of the first `n_left` columns with each of the remaining columns."""
    ranked = encode_ranks([array_to_sortable(column) for column in table], table.shape[1])
    left, right = ranked.take(slice(n_left)), ranked.take(slice(n_left, None))
    pairs = list_tile_pairs(left, right)
    results = routes.compute_rmi_orientations(left, right, pairs)
    for (*rmi, n_shared), (column_u, column_v) in zip(results.T, pairs.T, strict=True):
        u, v = table[column_u], table[n_left + column_v]
        assert n_shared == np.count_nonzero(~np.isnan(u + v))
        if n_shared:
            assert rmi == pytest.approx(naive.long_orientations(u, v), abs=1e-10)


@pytest.mark.parametrize("n_missing", [0, 1, 40])
@pytest.mark.parametrize(
    ("n_rows", "level_counts", "route"),
    [
        (255, (0, 0), "short"),
        (255, (2, 100), "short"),
        (256, (0, 0), "untied"),
        (256, (12, 12), "bitset"),
        (319, (2, 5), "bitset"),
        (321, (1, 5), "bitset"),
        (256, (13, 12), "tabulated"),
        (300, (29, 29), "tabulated"),
        (299, (29, 29), "levels"),
        (5000, (900, 70), "levels"),
        (1000, (-1, -1), "untied"),
        (1000, (-62, 0), "untied"),
        (1000, (-63, 0), "tied"),
        (1000, (-30, -30), "untied"),
        (1000, (-60, -60), "tied"),
        (1000, (125, 500), "levels"),
        (1000, (126, 500), "tied"),
        (5000, (31, 1983), "levels"),
        (5000, (247, 248), "levels"),
        (5000, (0, 32), "levels"),
        (5000, (5, 0), "levels"),
        (5000, (598, 0), "levels"),
        (6000, (610, 0), "tied"),
        (5003, (1984, 1984), "tied"),
        (16385, (-9, -200), "untied"),
        (65535, (300, 1000), "levels"),
        (70000, (2, 0), "tied"),
        (70000, (3, 63487), "levels"),
        (70000, (20000, 9000), "tied"),
        (70000, (0, -3), "untied"),
    ],
)
def test_expected_route_matches_the_definition_on_each_side_of_its_limits(
    routes_taken, n_rows, level_counts, route, n_missing
):
    assert_matches_definition(make_columns(n_rows, level_counts, n_missing))
    assert set(routes_taken) == {route}


@pytest.mark.parametrize("n_rows", [2, 3, 5, 63, 64, 65, 129, 254, 255])
def test_short_route_matches_the_definition_in_every_lane(routes_taken, n_rows):
    level_counts = [0, *np.random.default_rng(n_rows).integers(1, n_rows // 2 + 1, 34).tolist()]
    complete = make_columns(n_rows, level_counts, n_missing=0)
    half_missing = make_columns(n_rows, level_counts, n_missing=n_rows // 2, seed=n_rows // 2)
    # The 67 right-hand columns fill all 64 lanes, and part of a second vector.
    assert_matches_definition(np.vstack([half_missing[:2], complete, half_missing[2:]]), n_left=3)
    assert routes_taken == ["short"]


@pytest.mark.parametrize("n_rows", [255, 600])
def test_equal_reversed_and_disjoint_columns_match_the_definition(routes_taken, n_rows):
    u = np.arange(n_rows, dtype=float)
    tied_at_ends = np.where(u < 6, 0, np.where(u > n_rows - 4, n_rows, u))
    first_half = np.where(u < n_rows // 2, u, np.nan)
    second_half = np.where(u < n_rows // 2, np.nan, u)
    table = np.array([u, -u, tied_at_ends, -tied_at_ends, u // 3, first_half, second_half])
    assert_matches_definition(np.vstack([table, table]), n_left=len(table))


@pytest.mark.parametrize("n_missing", [0, 500])
@pytest.mark.parametrize(("n_levels", "route"), [(700, "levels"), (12_000, "tied")])
def test_long_columns_of_mostly_zeros_match_the_definition(
    routes_taken, n_levels, route, n_missing
):
    # One level holds more rows than 16 bits can count, and so does one cell.
    table = make_columns(100_000, (n_levels, n_levels), n_missing) + 1
    table[:, 25_000:] *= 0
    assert_matches_definition(table)
    assert set(routes_taken) == {route}


@pytest.mark.parametrize("seed", range(20))
def test_random_ties_and_missing_values_match_the_definition(routes_taken, seed):
    random = np.random.default_rng(seed)
    n_rows = random.integers(256, 3000)
    table = random.normal(size=n_rows) + random.normal(size=(6, n_rows))
    table = np.round(table * 10 ** random.uniform(0, 3, (6, 1)))
    table[random.random(table.shape) < random.choice([0, 0.9], (6, 1))] = 0
    table[random.random(table.shape) < random.choice([0, 0.05, 0.9], (6, 1))] = np.nan
    assert_matches_definition(table, n_left=3)


def test_one_tile_can_use_all_five_routes_for_long_columns(routes_taken):
    table = make_columns(4000, [3, 5, 40, 500, 3000, -2, 0], n_missing=7)
    assert_matches_definition(np.vstack([table, table]), n_left=len(table))
    assert set(routes_taken) == {"bitset", "tabulated", "untied", "levels", "tied"}


def test_small_job_compiles_only_one_route(routes_taken, monkeypatch):
    monkeypatch.setattr(routes, "_MIN_SPECIALISED_WORK", 100_000)
    assert_matches_definition(make_columns(300, [3, 5, 40, 0], n_missing=0), n_left=2)
    assert set(routes_taken) == {"tied"}


@pytest.mark.parametrize("n_missing", [0, 1, 150])
def test_tiny_table_compiles_no_route(routes_taken, monkeypatch, n_missing):
    monkeypatch.setattr(routes.direct, "_MAX_MEMBERSHIP_CELLS", 10**6)
    assert_matches_definition(make_columns(200, [3, 0, 1, 5, 40, 0], n_missing), n_left=2)
    assert routes_taken == ["direct"]


def test_routes_match_the_definition_on_a_generic_processor():
    # These four cases reach every compiled route, and both integer types of the levels route.
    cases = "test_one_tile or test_equal_reversed or (mostly_zeros and levels-500)"
    run_pytest = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    command = [*run_pytest, __file__, "-k", cases]
    assert "4 passed" in subprocess.check_output(command, env=environment, text=True)
