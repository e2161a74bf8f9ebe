"""RMI, rank entropy and classes match their definitions in `naive` and the published values."""

from decimal import Decimal

import naive
import numpy as np
import pandas as pd
import pytest

import rankmi
from rankmi.core.encoding import array_to_sortable, encode_ranks, to_sortable
from rankmi.core.engine.pairs import compute_rmi_above_chance
from rankmi.core.engine.routes import compute_rmi_orientations
from rankmi.core.engine.tiles import list_tile_pairs

KINDS = ("unsupervised", "dominance", "inferiority")
PAIR = np.array([[0], [1]])  # This compares column 0 of one block with column 1 of another.


def make_pair(n_rows, form, seed=0):
    """Return two related columns (2, n_rows), with the ties and missing values named in `form`."""
    random = np.random.default_rng([seed, n_rows])
    values = random.normal(size=(2, n_rows))
    values[1] += random.choice([-1, 1]) * values[0]
    if "ties" in form:
        values = values.round(2 if n_rows > 500 else 1)
    if "levels" in form:
        values = values.round().clip(-2, 1)
    if "mixed" in form:
        values[0] = values[0] > 0.8
    if "missing" in form:
        values[:, 2:][random.random((2, n_rows - 2)) < 0.15] = np.nan
    return values


def encode(values):
    return encode_ranks([array_to_sortable(column) for column in values], values.shape[1])


FORMS = ["untied", "ties", "levels", "mixed", "missing", "ties missing", "levels missing"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("n_rows", [2, 3, 15, 16, 17, 63, 64, 65, 511, 512, 513, 1023, 1024, 1025])
def test_rmi_of_one_pair_matches_the_definition(n_rows, form):
    values = make_pair(n_rows, form)
    actual = compute_rmi_orientations(encode(values), encode(values), PAIR)[:4, 0]
    assert actual == pytest.approx(list(naive.orientations(*values).values()), abs=1e-10)


@pytest.mark.parametrize("form", ["untied", "ties missing"])
@pytest.mark.parametrize(
    "n_rows", [4097, 8192, 8193, 16384, 16385, 65535, 65536, 131071, 262144, 262145]
)
def test_rmi_of_long_columns_matches_a_merge_count(n_rows, form):
    values = make_pair(n_rows, form)
    actual = compute_rmi_orientations(encode(values), encode(values), PAIR)[:4, 0]
    assert actual == pytest.approx(naive.long_orientations(*values), abs=1e-10)


@pytest.mark.parametrize("form", FORMS)
def test_the_merge_count_matches_the_definition(form):
    values = make_pair(300, form)
    assert naive.long_orientations(*values) == pytest.approx(
        list(naive.orientations(*values).values())
    )


@pytest.mark.parametrize("tie_size", [1, 2, 1_500_000])
def test_millions_of_rows_do_not_overflow(tie_size):
    n_rows = 4_500_000
    column = np.random.default_rng(0).permutation(n_rows) // tie_size
    entropy = -np.log(np.arange(tie_size, n_rows + 1, tie_size) / n_rows).mean()
    assert rankmi.rmi(column, -column) == pytest.approx(entropy, abs=1e-10)


@pytest.mark.parametrize("signs", [(1, 1), (-1, 1), (1, -1)])
def test_published_rmi_values_hold_with_either_column_reversed(samples, signs):
    table = pd.read_csv(samples / "reference.csv")
    actual = [rankmi.rmi(signs[0] * table[name], signs[1] * table["D"]) for name in ("a1", "a2")]
    assert np.round(actual, 4).tolist() == [0.4281, 0.5039]


def test_directed_rmi_is_negative_for_a_decreasing_relation(samples):
    table = pd.read_csv(samples / "reference_reversed.csv")
    assert round(rankmi.rmi(table["a1"], table["D"], "dominance"), 4) == -0.2388
    assert round(rankmi.rmi(table["a1"], table["D"], "inferiority"), 4) == -0.2100


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n_rows", [20, 511, 513, 1100])
def test_rmi_of_feature_sets_matches_the_definition(n_rows, kind):
    u, v = (
        make_pair(n_rows, "ties missing").T,
        np.vstack([make_pair(n_rows, "levels", 1), make_pair(n_rows, "untied")]).T,
    )
    assert rankmi.rmi(u, v, kind) == pytest.approx(naive.rmi(u, v, kind), abs=1e-10)


@pytest.mark.parametrize(("kind", "tail"), [("dominance", "G"), ("inferiority", "L")])
@pytest.mark.parametrize("n_features", [1, 2])
def test_classes_and_rank_entropy_match_the_definition(kind, tail, n_features):
    table = make_pair(70, "ties")[:n_features].T
    classes = getattr(rankmi, f"{kind}_classes")(table)
    expected = [list(np.flatnonzero(is_member)) for is_member in naive.classes(table, tail)]
    assert [list(members) for members in classes] == expected
    assert rankmi.rank_entropy(table, kind) == pytest.approx(naive.entropy(table, tail), abs=1e-12)


@pytest.mark.parametrize("kind", KINDS)
def test_rmi_matrix_matches_the_definition_for_mixed_kinds_of_column(kind):
    table = np.vstack([make_pair(90, form, seed) for seed, form in enumerate(FORMS)]).T
    expected = [[naive.rmi(u, v, kind) for v in table.T] for u in table.T]
    np.testing.assert_allclose(rankmi.rmi_matrix(table, kind), expected, atol=1e-10)


def test_rmi_is_nan_for_a_pair_with_too_few_shared_rows(related):
    related.loc[:59, "a"] = related.loc[68:, "b"] = np.nan
    assert np.isnan(rankmi.rmi_matrix(related).loc["a", "b"])
    assert rankmi.rmi_matrix(related, min_overlap=8).loc["a", "b"] == pytest.approx(
        naive.rmi(related.a, related.b)
    )


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([2**62 + 1, 2**62, 2**62 + 2, None, 2**62], dtype="Int64"),
        pd.Series([2**70 + 1, 2**70, 2**70 + 2, None, 2**70], dtype=object),
        [2**60 + 1, 2**60, 2**60 + 2, None, 2**60],
        pd.Series([1, 0.0, np.inf, None, -0.0], dtype="Float64"),
        np.array([0, -np.inf, np.inf, np.nan, -np.inf], np.float32),
        pd.Categorical(["mid", "low", "high", None, "low"], ["low", "mid", "high"], ordered=True),
        pd.Series([Decimal(2), Decimal(1), Decimal(3), None, Decimal(1)]),
        pd.to_timedelta([2, 1, 3, None, 1], "s"),
    ],
)
def test_every_ordered_dtype_is_ranked_exactly(column):
    other = [3, 1, 4, 5, 2]
    expected = naive.rmi([2, 1, 3, np.nan, 1], other, "dominance")
    assert rankmi.rmi(column, other, "dominance", min_overlap=2) == pytest.approx(expected)


@pytest.mark.parametrize(
    "levels",
    [
        1 + np.arange(900) * 2.0**-52,
        2**62 + np.arange(900),
        np.uint64(2**63) + np.arange(900, dtype=np.uint64),
        np.r_[-np.inf, np.arange(-449, 449) * 5e-324, np.inf],
    ],
)
def test_values_that_differ_only_in_their_last_bits_are_not_tied(levels):
    ranks = np.random.default_rng(0).permutation(900)
    assert rankmi.rmi(levels[ranks], ranks) == rankmi.rmi(ranks, ranks)


@pytest.mark.parametrize(
    "dtype", ["int8", "uint8", "int64", "float32", "float64", "Int64", "Float64"]
)
@pytest.mark.parametrize("step", [1, 0.5, 9, 11])
def test_numbers_in_a_narrow_range_get_the_same_dense_ranks_as_in_pandas(dtype, step):
    random = np.random.default_rng(0)
    column = pd.Series(random.integers(0, 12, 600) * step - (0 if dtype == "uint8" else 60))
    column = (column if "loat" in dtype else column.round()).astype(dtype)
    if dtype[0] in "fFI":
        column[::7] = None
    ranked = encode_ranks([to_sortable(column)], 600)
    expected = column.astype(float).rank(method="dense").fillna(column.nunique() + 1) - 1
    assert ranked.codes[0].tolist() == expected.tolist()
    assert ranked.n_valid[0] == column.count()
    assert (np.diff(ranked.codes[0, ranked.order[0]].astype(int)) >= 0).all()


def test_chance_correction_is_the_same_for_a_pair_alone_and_in_a_tile():
    columns = encode(np.vstack([make_pair(60, form, seed) for seed, form in enumerate(FORMS)]))
    pairs = list_tile_pairs(columns, columns)
    alone = [
        compute_rmi_above_chance(columns.take([a]), columns.take([b]), PAIR * 0) for a, b in pairs.T
    ]
    for part, together in enumerate(compute_rmi_above_chance(columns, columns, pairs)):
        np.testing.assert_allclose(together, np.hstack([one[part] for one in alone]), atol=1e-12)


def test_nullable_booleans_are_ranked_as_zero_and_one():
    column = pd.Series([True, False, None, True], dtype="boolean")
    assert rankmi.rmi(column, [3, 1, 4, 5], min_overlap=2) == pytest.approx(
        naive.rmi([1, 0, 1], [3, 1, 5])
    )


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("n_rows", [10, 23, 60, 130])
def test_expected_rmi_is_close_to_the_exact_hypergeometric_value(n_rows, form):
    values = make_pair(n_rows, form)
    columns = encode(values)
    chance = (
        compute_rmi_orientations(columns, columns, PAIR)
        - compute_rmi_above_chance(columns, columns, PAIR)[0]
    )
    exact = [naive.expected_rmi(*naive.shared_rows(*values), side) for side in naive.ORIENTATIONS]
    assert chance[:4, 0] == pytest.approx(exact, abs=0.001)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2], [1, 2, 3]), "same"),
        ((["a", "b"], [1, 2]), "no order"),
        (([1, 2], [1, 2], "up"), "kind"),
    ],
)
def test_rmi_rejects_unequal_lengths_text_and_an_unknown_kind(arguments, message):
    with pytest.raises(rankmi.InputError, match=message):
        rankmi.rmi(*arguments)
