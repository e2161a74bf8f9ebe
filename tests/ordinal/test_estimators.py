"""The scikit-learn estimators and the cumulative link loss, against independent solutions."""

import numpy as np
import pandas as pd
import pytest
from planted import known_bounds
from scipy import optimize, special, stats
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import rankmi
from rankmi import SVOR, USVOR, CumulativeLink, RankMISelector
from rankmi.ordinal import rbf_solver

KERNELS = ("linear", "rbf")


def make_graded_data(seed, n_rows=40, n_grades=4, noise=1.0):
    """Return three features, and equally frequent grades from a noisy linear score."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 3))
    scores = X @ [1, -1, 0.5] + rng.normal(0, noise, n_rows)
    return X, pd.qcut(scores, n_grades, labels=False)


@parametrize_with_checks(
    [CumulativeLink(), CumulativeLink("probit", train_cutpoints=False, alpha=1.0)]
    + [model(kernel=kernel) for model in (SVOR, USVOR) for kernel in KERNELS]
    + [RankMISelector()]
    + [RankMISelector(2, method, supervised=True) for method in ("mrmr", "cover")],
    expected_failed_checks=lambda _: {"check_classifiers_classes": "text grades have no order"},
)
def test_estimators_pass_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("logit", [2.503102, 1.527798, -1.344383, 1.250809, 3.466887, 5.006404, -86.491923]),
        ("probit", [1.499375, 0.867744, -0.773263, 0.736021, 2.044680, 2.941345, -85.761148]),
    ],
)
def test_cumulative_link_matches_r_clm_on_the_wine_ratings(link, expected):
    counts = [4, 9, 5, 0, 0, 1, 7, 8, 2, 0, 0, 5, 8, 3, 2, 0, 1, 5, 7, 5]
    warm, contact, rating = np.indices((2, 2, 5)).reshape(3, -1)
    model = CumulativeLink(link).fit(np.array([warm, contact]).T, rating, sample_weight=counts)
    estimates = [*model.coef_, *model.cutpoints_, model.log_likelihood_]
    assert estimates == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_fixed_cutpoints_and_penalty_match_a_general_optimiser(link):
    X, y = make_graded_data(0)
    model = CumulativeLink(link, scale=6, train_cutpoints=False, alpha=2).fit(X * 10, y)
    assert model.cutpoints_.tolist() == [-3, 0, 3]

    def objective(parameters):
        coef, intercept = parameters[:3], parameters[3]
        loss = rankmi.cumulative_link_loss(X * 10 @ coef + intercept, [-3, 0, 3], y, link=link).loss
        return len(y) * loss + coef @ coef

    optimum = optimize.minimize(objective, np.zeros(4)).x
    assert [*model.coef_, model.intercept_] == pytest.approx(optimum, abs=1e-4)


@pytest.mark.parametrize(("link", "cdf"), [("logit", special.expit), ("probit", stats.norm.cdf)])
def test_loss_matches_its_formula_and_gradients_match_finite_differences(link, cdf):
    scores = np.array([-2.0, 0.3, 1.0, 4.0])
    cutpoints = np.array([-1.0, 0.5, 2.0])
    y = [0, 2, 1, 3]
    loss, gradients, likelihoods = rankmi.cumulative_link_loss(scores, cutpoints, y, link=link)
    expected = np.diff(cdf(cutpoints - scores[:, None]), prepend=0, append=1)
    np.testing.assert_allclose(likelihoods, expected, atol=1e-12)
    assert loss == pytest.approx(-np.log(expected[range(4), y]).mean())

    def compute_loss(parameters):
        return rankmi.cumulative_link_loss(parameters[:4], parameters[4:], y, link=link).loss

    finite_differences = optimize.approx_fprime(np.r_[scores, cutpoints], compute_loss)
    assert np.concatenate(gradients) == pytest.approx(finite_differences, abs=1e-5)


def test_gradient_does_not_underflow_in_the_far_tail():
    loss, gradients, _ = rankmi.cumulative_link_loss([1000.0], [-1.0, 1.0], [1])
    assert (loss, gradients.scores[0]) == pytest.approx((999 - np.log1p(-np.exp(-2)), 1))
    probit = rankmi.cumulative_link_loss([-100.0], [-1.0, 1.0], [1], link="probit")
    assert probit.gradients.scores[0] == pytest.approx(-99, rel=1e-3)


def solve_dual_with_scipy(kernel_matrix, y, cost):
    """Return the optimum of SVOR's dual problem, as SciPy's general solver finds it."""
    # A row has one multiplier for its lower threshold (sign +1), and one for its upper (sign -1).
    rows = np.r_[np.flatnonzero(y > 0), np.flatnonzero(y < y.max())]
    sign = np.where(np.arange(len(rows)) < (y > 0).sum(), 1, -1)
    threshold = y[rows] - (sign > 0)
    hessian = kernel_matrix[np.ix_(rows, rows)] * np.outer(sign, sign)
    # The thresholds are in order if the running sums are not negative, and the last one is zero.
    running_sums = -1.0 * sign * (threshold <= np.arange(y.max())[:, None])
    constraints = [
        optimize.LinearConstraint(running_sums[-1:], 0, 0),
        optimize.LinearConstraint(running_sums[:-1], 0),
    ]
    solution = optimize.minimize(
        lambda alpha: (alpha @ hessian @ alpha / 2 - alpha.sum(), hessian @ alpha - 1),
        np.zeros(len(rows)),
        jac=True,
        method="SLSQP",
        bounds=[(0, limit) for limit in cost[rows]],
        constraints=constraints,
        options={"ftol": 1e-12, "maxiter": 2000},
    )
    return -solution.fun


# Old versions of SciPy warn when a step of their own solver leaves the bounds.
@pytest.mark.filterwarnings("ignore:Values in x were outside bounds")
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("seed", range(8))
def test_svor_objective_equals_the_dual_optimum(kernel, seed):
    X, y = make_graded_data(seed, noise=(0.3, 5)[seed % 2])
    weights = np.random.default_rng(seed).uniform(0.5, 2, len(y))
    weights[y == 1] *= 0.1 ** (seed % 3)  # A light class can make its two thresholds meet.
    C = (0.3, 5)[seed // 4]
    model = SVOR(C, kernel, gamma=0.5, tol=1e-8).fit(X, y, sample_weight=weights)
    kernel_matrix = X @ X.T if kernel == "linear" else rbf_kernel(X, gamma=0.5)
    assert model.objective_ == pytest.approx(
        solve_dual_with_scipy(kernel_matrix, y, C * weights), rel=1e-6
    )
    assert (np.diff(model.thresholds_) >= 0).all()


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("C", [0.01, 1, 20])
def test_svor_with_two_classes_equals_svc(kernel, C):
    X, y = make_graded_data(1, n_rows=80, n_grades=2)
    svor = SVOR(C, kernel, tol=1e-8).fit(X, y)
    svc = SVC(C=C, kernel=kernel, tol=1e-8).fit(X, y)
    margins = svor.latent_score(X) - svor.thresholds_
    np.testing.assert_allclose(margins, svc.decision_function(X), atol=1e-3)


def test_kernel_cache_size_does_not_change_the_solution(monkeypatch):
    X, y = make_graded_data(0, n_rows=150)
    fully_cached = SVOR(kernel="rbf").fit(X, y)
    monkeypatch.setattr(rbf_solver, "_CACHE_BYTES", 1)
    assert np.array_equal(SVOR(kernel="rbf").fit(X, y).dual_coef_, fully_cached.dual_coef_)


@pytest.mark.parametrize("seed", range(30))
def test_linear_solver_converges_on_tied_and_badly_scaled_data(seed):
    rng = np.random.default_rng(seed)
    n_rows = rng.choice([6, 60, 400])
    n_features = rng.choice([1, 4, 30])
    X = rng.integers(0, 4, (n_rows, n_features)) * 10.0 ** rng.integers(-2, 4, n_features)
    # The first two rows ensure two grades. The others are random, or follow the first feature.
    other_grades = rng.integers(0, 4, n_rows - 2) if seed % 2 else X[2:, 0] > 0
    y = np.r_[0, 1, other_grades]
    warnings = SVOR(C=10.0 ** rng.integers(-3, 4))._fit(X, y)
    assert warnings == []


@pytest.mark.parametrize(("delta", "coef", "objective"), [(0, 1, 0.5), (0.5, 0.8, 0.32)])
def test_usvor_matches_the_closed_form_solution_for_three_rows(delta, coef, objective):
    model = USVOR(C=100, delta=delta).fit([[-2], [0], [2]], [0, 1, 2])
    solution = [*model.coef_, *model.thresholds_, model.objective_]
    assert solution == pytest.approx([coef, -1, 1, objective])
    assert model.shifts_.ravel() == pytest.approx([-delta, 0, delta], abs=1e-8)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("seed", range(4))
def test_usvor_lowers_its_objective_and_keeps_shifts_within_delta(kernel, seed):
    X, y = make_graded_data(seed, n_rows=80)
    delta = np.random.default_rng(seed).uniform(0, 1, len(y))
    model = USVOR(kernel=kernel, tol=1e-7).fit(X, y, delta=delta)
    assert len(model.objectives_) > 2
    assert (np.diff(model.objectives_) <= 1e-5 * model.objectives_[0]).all()
    assert (np.linalg.norm(model.shifts_, axis=1) <= delta + 1e-12).all()

    unshifted = USVOR(kernel=kernel, delta=0).fit(X, y)
    assert np.array_equal(unshifted.latent_score(X), SVOR(kernel=kernel).fit(X, y).latent_score(X))


def test_usvor_shifts_no_row_when_the_score_is_constant():
    model = USVOR(delta=1).fit(np.tile([[0.0], [1], [2]], (4, 1)), [0] * 9 + [1] * 3)
    assert not model.shifts_.any()


def test_usvor_beats_svor_when_noise_bounds_are_known():
    svor_error = usvor_error = 0.0
    for X, y, delta, X_test, y_test in map(known_bounds, range(5)):
        svor_error += np.abs(SVOR().fit(X, y).predict(X_test) - y_test).mean()
        usvor_error += np.abs(USVOR().fit(X, y, delta=delta).predict(X_test) - y_test).mean()
    assert usvor_error < 0.85 * svor_error


@pytest.mark.parametrize("model", [CumulativeLink(), SVOR(), USVOR()])
def test_ordered_text_grades_keep_their_order(model):
    X, codes = make_graded_data(0, n_grades=3)
    labels = pd.Series(pd.Categorical.from_codes(codes, ["low", "mid", "high"], ordered=True))
    predicted_labels = model.fit(X, labels).predict(X)
    predicted_codes = model.fit(X, codes).predict(X)
    assert list(predicted_labels) == list(labels.cat.categories[predicted_codes])


@pytest.mark.parametrize(
    ("model", "noise", "message"),
    [
        (CumulativeLink(), 0, "separate"),
        (CumulativeLink("probit"), 0, "separate"),
        (CumulativeLink(max_iter=1), 1, "did not converge"),
        (SVOR(max_iter=2), 1, "did not converge"),
        (SVOR(kernel="rbf", max_iter=20), 1, "did not converge"),
    ],
)
def test_separation_and_non_convergence_raise_a_warning(model, noise, message):
    with pytest.warns(rankmi.DataWarning, match=message):
        model.fit(*make_graded_data(0, noise=noise))


@pytest.mark.parametrize(
    "model", [USVOR(delta=-1), SVOR(C=0), SVOR(C=1e308), SVOR(gamma="auto"), CumulativeLink("log")]
)
def test_invalid_parameters_raise_input_error(model):
    with pytest.raises(rankmi.InputError):
        model.fit(*make_graded_data(0))


def test_selector_works_in_a_grid_search_with_an_ordered_categorical(related):
    y = pd.qcut(related.pop("d"), 3, labels=False)
    related["c"] = pd.qcut(related["c"], 4, labels=["low", "mid", "high", "top"])
    for output in ("default", "pandas"):
        pipeline = make_pipeline(RankMISelector(method="robust"), CumulativeLink())
        pipeline.set_output(transform=output)
        search = GridSearchCV(pipeline, {"rankmiselector__k": [3]}, error_score="raise")
        search.fit(related, y)
        assert list(search.best_estimator_[0].get_feature_names_out()) == ["a", "b", "c"]


def test_selector_uses_y_only_when_supervised(related):
    related.loc[::7, "a"] = np.nan
    y = related["x"].to_numpy()
    assert "x" not in RankMISelector(3).fit(related, y).get_feature_names_out()
    supervised = RankMISelector(1, supervised=True).set_output(transform="pandas")
    assert supervised.fit_transform(related, y).equals(related[["x"]])


def test_log_loss_is_correct_for_ordered_text_grades():
    X, codes = make_graded_data(0, n_rows=100, n_grades=3)
    labels = pd.Series(pd.Categorical.from_codes(codes, ["low", "mid", "high"], ordered=True))
    expected = log_loss(codes, CumulativeLink().fit(X, codes).predict_proba(X))
    for y in (labels, labels.to_frame()):
        model = CumulativeLink().fit(X, y)
        assert list(model.grades_) == ["low", "mid", "high"]
        assert list(model.classes_) == ["high", "low", "mid"]
        assert log_loss(labels.astype(str), model.predict_proba(X)) == pytest.approx(expected)


def test_score_accepts_half_integer_grades():
    X, y = make_graded_data(0)
    assert SVOR().fit(X, y / 2).score(X, y / 2) == np.mean(SVOR().fit(X, y).predict(X) == y)


def test_selector_treats_masked_cells_as_missing_and_skips_dates(related):
    masked = np.ma.masked_greater(related.to_numpy(), 1)
    scores = [RankMISelector().fit(X).scores_ for X in (masked, related.mask(related > 1))]
    assert list(scores[0]) == list(scores[1])
    with_dates = related.assign(when=pd.date_range("2020", periods=120))
    assert np.array_equal(RankMISelector(4).fit_transform(with_dates), related[list("abcd")])


@pytest.mark.parametrize("shape", [(30, 60), (400, 120)])
def test_cumulative_link_with_many_features_reaches_the_penalised_optimum(shape):
    rng = np.random.default_rng(0)
    X = rng.normal(size=shape) * rng.uniform(0.5, 2, shape[1])
    y = pd.qcut(X[:, 0] + rng.normal(size=len(X)), 3, labels=False)
    model = CumulativeLink(alpha=2).fit(X, y)
    gradients = rankmi.cumulative_link_loss(X @ model.coef_, model.cutpoints_, y).gradients
    assert np.abs(len(X) * gradients.scores @ X + 2 * model.coef_).max() < 1e-4


def test_cumulative_link_with_too_many_features_warns_or_raises():
    X = np.random.default_rng(0).normal(size=(2001, 2001))
    y = np.arange(2001) % 3
    with pytest.raises(rankmi.InputError, match="at most 2,000 features"):
        CumulativeLink().fit(X, y)
    with pytest.warns(rankmi.DataWarning, match="separate"):
        model = CumulativeLink().fit(X[:150], y[:150])
    assert model.score(X[:150], y[:150]) == 1


def test_text_grades_need_an_order_unless_there_are_two(related):
    grades = pd.qcut(related["a"], 3, ["low", "mid", "high"])
    with pytest.raises(rankmi.InputError, match="no order.*ordered=True"):
        CumulativeLink().fit(related[["c", "d"]], grades.astype(str))
    two_grades = grades.astype(str).replace("mid", "low")
    assert SVOR().fit(related[["c", "d"]], two_grades).score(related[["c", "d"]], two_grades) > 0.7


def test_masked_cell_is_a_missing_value(related):
    X = np.ma.masked_greater(related.to_numpy(), 3)
    with pytest.raises(ValueError, match="NaN"):
        SVOR().fit(X, related["a"] > 0)
    assert rankmi.select(X).missing.sum() == X.mask.sum() > 0


def test_selector_accepts_a_random_state_and_warns_when_it_drops_text(related):
    selector = RankMISelector(2, random_state=np.random.RandomState(0))
    with pytest.warns(rankmi.DataWarning, match="'kind' will be dropped"):
        assert selector.fit(related.assign(kind=["u", "v"] * 60)).get_support().sum() == 2
