"""Sparse input gives the same results as the dense table, in far less memory."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import rankmi
from rankmi.core import compact

METHODS = ["robust", "mean", "mrmr", "cover"]
N_ROWS = 200


@pytest.fixture
def table(monkeypatch):
    """A mostly zero table with awkward columns, which spans several blocks, and its target."""
    monkeypatch.setattr(compact, "_CELLS_PER_BLOCK", 7 * N_ROWS)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N_ROWS, 24)).round(1) * (rng.random((N_ROWS, 24)) < 0.25)
    y = X[:, :4] @ [3, -2, 2, 1] + 0.3 * rng.normal(size=N_ROWS)
    X[:, 8] = -X[:, 0]  # an exact duplicate
    X[:, 16] = X[:, 1] * (1 + 0.02 * rng.normal(size=N_ROWS))  # a near-duplicate
    X[:, 9] = 0
    X[:, 10] = np.nan
    X[5:, 11] = np.nan
    X[:, 12] = np.arange(N_ROWS)  # a row counter
    X[:, 13] = 20240101 + rng.integers(28, size=N_ROWS)  # dates
    X[:, 14] = np.abs(X[:, 2])
    X[3, 15] = np.inf
    X[:, [2, 20]] = np.where(rng.random((N_ROWS, 2)) < 0.05, np.nan, X[:, [2, 20]])
    return X, y


def assert_same_selection(found, expected):
    for field in ("selected", "skipped", "warnings", "copies", "rows"):
        assert getattr(found, field) == getattr(expected, field), field
    frames = (result.to_frame().set_index("name").sort_index() for result in (found, expected))
    pd.testing.assert_frame_equal(*frames, atol=1e-7)
    if expected.picks is not None:
        pd.testing.assert_frame_equal(found.picks, expected.picks)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", ["ordered", "incomplete", "classes", "none"])
def test_every_method_selects_as_on_the_dense_table(table, method, kind):
    X, y = table
    incomplete = np.where(np.arange(N_ROWS) % 9, y, np.nan)
    classes = pd.cut(incomplete, [-99, -0.5, 0.5, 99], labels=["ox", "cat", "hen"], ordered=False)
    target = {"ordered": y, "incomplete": incomplete, "classes": classes, "none": None}[kind]
    for options in ({"k": 4, "stability": 2}, {"k": "auto"}, {"k": 6, "max_correlation": 0.5}):
        found, expected = (
            rankmi.select(data, method=method, target=target, **options)
            for data in (sparse.csr_array(X), X)
        )
        assert expected.selected
        assert_same_selection(found, expected)


@pytest.mark.parametrize(
    "options", [{"missing": "drop", "exclude": [11]}, {"columns": [1, 2, 3]}, {"k": "all"}]
)
def test_a_column_can_be_the_target_under_other_options(table, options):
    X, _ = table
    found, expected = (
        rankmi.select(data, target=0, **options) for data in (sparse.csc_array(X), X)
    )
    assert_same_selection(found, expected)


@pytest.mark.parametrize("layout", ["coo", "csr", "csc", "lil", "dok", "bsr"])
def test_every_layout_is_read_with_its_stored_zeros_and_repeated_entries(table, layout):
    X, y = table
    rows, columns = np.nonzero((X != 0) | (np.arange(N_ROWS) % 7 == 0)[:, None])
    halves = np.tile(X[rows, columns] / 2, 2)
    matrix = sparse.coo_matrix((halves, (np.tile(rows, 2), np.tile(columns, 2))), X.shape)
    matrix = matrix.asformat(layout)
    n_stored = matrix.nnz
    assert_same_selection(rankmi.select(matrix, target=y), rankmi.select(X, target=y))
    assert matrix.nnz == n_stored


def test_unsorted_and_repeated_indices_are_left_as_they_are():
    parts = [1.0, 2, 3, 4, 5, 6], [3, 0, 3, 2, 1, 2], [0, 3, 6]
    matrix = sparse.csc_array(parts, shape=(4, 2))
    expected = rankmi.rmi_matrix(np.array([[2, 0, 0, 4], [0, 5, 10, 0]]).T)
    pd.testing.assert_frame_equal(rankmi.rmi_matrix(matrix), expected)
    rankmi.RankMISelector(1).fit(matrix)
    assert (matrix.data.tolist(), matrix.indices.tolist()) == parts[:2]


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint64, np.int64, np.float32])
def test_every_type_of_number_is_ranked_exactly(table, dtype):
    _, y = table
    counts = np.random.default_rng(0).poisson(0.3, (N_ROWS, 6)).astype(dtype)
    if counts.itemsize == 8:
        counts[counts > 0] += dtype(2**62)  # Floats could not tell these apart.
    found, expected = (rankmi.select(data, target=y) for data in (sparse.csr_array(counts), counts))
    assert_same_selection(found, expected)


@pytest.mark.parametrize("fill_value", [0.0, np.nan, 0.1])
def test_a_frame_may_mix_sparse_columns_with_others(table, fill_value):
    X, y = table
    rng = np.random.default_rng(1)
    dense = pd.DataFrame(np.where(X == 0, fill_value, X)).add_prefix("x")
    dense["store_id"] = rng.permutation(N_ROWS) + 1000.0
    frame = dense.astype(pd.SparseDtype(float, fill_value))
    visits = np.where(rng.random(N_ROWS) < 0.3, rng.integers(9, size=N_ROWS), np.nan)
    others = {"y": y, "name": [f"row {row}" for row in range(N_ROWS)], "flag": y > 1}
    dense = dense.assign(**others, visits=visits)
    frame = frame.assign(**others, visits=pd.array(visits, pd.SparseDtype(int, np.nan)))
    for target in ("y", "x0", None):
        assert_same_selection(*(rankmi.select(data, target=target) for data in (frame, dense)))
    rankings = (rankmi.rank(data, 3, target="y").to_frame() for data in (frame, dense))
    pd.testing.assert_frame_equal(*rankings)


def test_the_other_functions_agree_with_the_dense_table(table):
    X, y = table
    matrix = sparse.csr_matrix(X)
    pd.testing.assert_frame_equal(rankmi.rmi_matrix(matrix), rankmi.rmi_matrix(X))
    pd.testing.assert_frame_equal(rankmi.groups(matrix).to_frame(), rankmi.groups(X).to_frame())
    assert_same_selection(*(rankmi.select(data, target=y, group=1) for data in (matrix, X)))
    for function, target in ((rankmi.rmi_regression, y), (rankmi.rmi_classif, y.round() % 3)):
        np.testing.assert_allclose(function(matrix, target), function(X, target), atol=1e-7)
    for supervised in (True, False):
        found, expected = (
            rankmi.RankMISelector(supervised=supervised).fit(data, y) for data in (matrix, X)
        )
        assert_same_selection(found.selection_, expected.selection_)


@pytest.mark.parametrize("shape", [(0, 3), (1, 3), (20, 0), (20, 3)])
def test_a_matrix_with_nothing_in_it_gets_the_same_error_as_an_array(shape):
    messages = []
    for data in (sparse.csr_array(shape), np.zeros(shape)):
        with pytest.raises(rankmi.InputError) as error:
            rankmi.select(data, target=np.arange(shape[0]))
        messages.append(str(error.value))
    assert messages[0] == messages[1]


MEASURED_CALLS = {
    "robust": lambda X, y: rankmi.select(X, "auto", target=y, max_correlation=0.7),
    "mean": lambda X, y: rankmi.select(X, 2, "mean", target=y, stability=1),
    "mrmr": lambda X, y: rankmi.select(X, 2, "mrmr", target=y.round() % 3, target_type="classes"),
    "cover": lambda X, y: rankmi.select(X, 2, "cover", target=np.where(y < -0.2, np.nan, y)),
    "score function": lambda X, y: rankmi.rmi_classif(X, y > 0),
    "selector": lambda X, y: rankmi.RankMISelector(2, supervised=True).fit(X, y),
}


@pytest.mark.parametrize("call", MEASURED_CALLS.values(), ids=MEASURED_CALLS)
def test_with_a_target_no_array_has_a_number_for_every_cell(call, monkeypatch):
    monkeypatch.setattr(compact, "_CELLS_PER_BLOCK", 100_000)
    rng = np.random.default_rng(0)
    X = sparse.random(10_000, 400, 0.005, "csr", random_state=rng)
    y = X[:, :2] @ np.ones(2) + 0.1 * rng.normal(size=10_000)
    call(X[:, :20], y)  # Imports and compilation are not measured.
    tracemalloc.start()
    try:
        call(X, y)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    # The codes alone would take 4 bytes for each cell.
    assert peak < 3 * X.shape[0] * X.shape[1]
