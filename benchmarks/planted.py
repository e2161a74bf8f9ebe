"""Generate seeded tables in which the relevant features, or the true groups, are known."""

import numpy as np
import pandas as pd

PLANTED, N_OTHERS, N_ROWS = 6, 24, 150
MAIN_FACTOR = 7  # In `two_factors`, this many columns follow the main factor.
LINES = {
    "plain": "nothing else",
    "levels": "4 planted features cut to 2, 2, 3 and 5 levels",
    "curved": "4 others U-shaped in the hidden score",
    "spread": "6 others whose spread grows with the hidden score",
    "copies": "one noise column in 3 different units",
    "gaps": "8 noise columns that are 75% missing",
    "parallel": "six nearly parallel indicators as the planted ones",
    "rival": "4 U-shaped others with less noise (SD 0.5) than the planted",
}
_TRANSFORMS = (lambda x: x, np.exp, np.arctan, lambda x: x**3)


def planted(scenario: str, seed: int) -> pd.DataFrame:
    """Return a table in which columns 0 to 5 follow a hidden score, for a key of `LINES`."""
    random = np.random.default_rng([seed, list(LINES).index(scenario)])
    hidden = random.normal(size=N_ROWS)
    noise = 0.08 if scenario == "parallel" else 1.3
    relevant = [
        random.choice([-1, 1]) * _TRANSFORMS[i % 4](hidden + random.normal(0, noise, N_ROWS))
        for i in range(PLANTED)
    ]
    others = list(random.normal(size=(N_OTHERS, N_ROWS)))
    if scenario == "levels":
        for i, levels in enumerate((2, 2, 3, 5)):
            relevant[i] = pd.qcut(relevant[i], levels, labels=False)
    elif scenario in ("curved", "rival"):
        others[:4] = [
            hidden**2 + (1.3 if scenario == "curved" else 0.5) * column for column in others[:4]
        ]
    elif scenario == "spread":
        others[:6] = [column * np.exp(hidden / 2) for column in others[:6]]
    elif scenario == "copies":
        others[1:3] = others[0] * 2.54, others[0] * 1.8 + 32
    elif scenario == "gaps":
        others[:8] = [
            np.where(random.random(N_ROWS) < 0.75, np.nan, column) for column in others[:8]
        ]
    # The columns are shuffled, so that a tie cannot favour the planted columns.
    return pd.DataFrame(np.array(relevant + others, float).T).sample(
        frac=1, axis=1, random_state=seed
    )


def share_found(chosen: list) -> float:
    """Return the share of the planted features that were chosen."""
    return sum(column < PLANTED for column in chosen) / PLANTED


def two_factors(seed: int) -> pd.DataFrame:
    """Return 300 rows: columns 0 to 6 follow one factor, five follow another, and ten are noise."""
    random = np.random.default_rng(seed)
    main, second = random.normal(size=(2, 300, 1))
    values = np.hstack(
        [
            main + np.linspace(0.6, 1.4, MAIN_FACTOR) * random.normal(size=(300, MAIN_FACTOR)),
            second + 0.8 * random.normal(size=(300, 5)),
            random.normal(size=(300, 10)),
        ]
    )
    return pd.DataFrame(values).sample(frac=1, axis=1, random_state=seed)


def with_decoys(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Return the table with as many noise columns again, and four duplicates of one more."""
    random = np.random.default_rng(seed)
    noise = {f"decoy {i}": random.normal(size=len(table)) for i in range(table.shape[1])}
    one = random.normal(size=len(table))
    return table.assign(**noise, **{f"decoy copy {i}": one * (i + 1) for i in range(4)})


def known_bounds(seed: int) -> tuple:
    """Return training rows, 60% of them displaced within a known radius, and clean test rows."""
    random = np.random.default_rng(seed)
    X, test = random.normal(size=(200, 10)), random.normal(size=(1000, 10))
    cuts = np.quantile(X.sum(axis=1), [0.2, 0.4, 0.6, 0.8])
    delta = random.uniform(0, 5, 200) * (random.permutation(200) < 120)
    moves = random.normal(size=X.shape)
    moves *= (delta * random.random(200) ** 0.1 / np.linalg.norm(moves, axis=1))[:, None]
    grades, test_grades = (np.digitize(rows.sum(axis=1), cuts) for rows in (X, test))
    return X + moves, grades, delta, test, test_grades


# Each entry gives the number of rows, the group sizes, the number of noise columns and a variant.
GROUPED = {
    "3 groups of 6, 12 noise": (200, [6, 6, 6], 12, ""),
    "groups of 30, 3 and 3": (200, [30, 3, 3], 6, ""),
    "10 groups of 4, 400 rows": (400, [4] * 10, 6, ""),
    "3 groups that correlate at 0.4": (200, [6, 6, 6], 12, "correlated"),
    "five-level answers": (200, [6, 6, 6], 12, "levels"),
    "20% gaps": (200, [6, 6, 6], 12, "gaps"),
    "3 groups of 8, 150 noise": (200, [8, 8, 8], 150, ""),
    "2 groups of 5, 10 noise, 60 rows": (60, [5, 5], 10, ""),
    "1 group of 12, 3,000 rows": (3_000, [12], 6, ""),
}


def grouped(scenario: str, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Return skewed columns of either sign, and the true group of each, with -1 for noise."""
    rows, sizes, noise, form = GROUPED[scenario]
    random = np.random.default_rng([seed, list(GROUPED).index(scenario)])
    hidden = random.normal(size=(rows, len(sizes)))
    if form == "correlated":
        hidden = np.sqrt(0.6) * hidden + np.sqrt(0.4) * random.normal(size=(rows, 1))
    truth = np.r_[np.repeat(range(len(sizes)), sizes), [-1] * noise]
    loadings = random.uniform(0.6, 0.85, len(truth)) * (truth >= 0)
    values = hidden[:, truth] * loadings + random.normal(size=(rows, len(truth))) * np.sqrt(
        1 - loadings**2
    )
    if form == "levels":
        values = np.digitize(values, [-1.2, -0.4, 0.4, 1.2])
    values = np.array(
        [random.choice([-1, 1]) * _TRANSFORMS[i % 4](v) for i, v in enumerate(values.T)], float
    ).T
    if form == "gaps":
        values[random.random(values.shape) < 0.2] = np.nan
    return pd.DataFrame(values), truth


def with_misplaced(seed: int) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """Return four groups of six, a framework that misplaces three indicators, and their mask."""
    random = np.random.default_rng(seed)
    truth, loadings = np.repeat(range(4), 6), random.uniform(0.6, 0.85, 24)
    values = random.normal(size=(200, 4))[:, truth] * loadings
    values += random.normal(size=values.shape) * np.sqrt(1 - loadings**2)
    is_moved, directions = random.permutation(24) < 3, random.choice([-1, 1], 24)
    groups = (truth + is_moved * random.integers(1, 4, 24)) % 4
    table = pd.DataFrame(values * directions).add_prefix("c")
    framework = {"name": table.columns, "group": [f"g{g}" for g in groups], "direction": directions}
    return table, pd.DataFrame(framework), is_moved
