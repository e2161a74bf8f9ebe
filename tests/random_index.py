"""Seeded random frameworks that use every scoring feature, and tables to go with them."""

import numpy as np
import pandas as pd


def random_index(seed, n_rows=24):
    """Return a table, the rows of its framework, and options for `rank` and the naive scorer."""
    rng = np.random.default_rng(seed)

    def one_of(*choices):
        return choices[rng.integers(len(choices))]

    # The indicators are positive and correlated. "e" holds integers, and "size" is a denominator.
    names = list("abcdef")
    common_factor = rng.normal(size=(n_rows, 1))
    noise = rng.normal(size=(n_rows, len(names)))
    values = np.exp(common_factor / 2 + noise / 2) * 10
    table = pd.DataFrame(values.round(2), columns=names)
    table["e"] = table["e"].round() + 1
    table = table.mask(rng.random(table.shape) < one_of(0, 0.15))
    table["size"] = rng.uniform(1, 3, n_rows).round(2)
    table.insert(0, "name", [f"r{row}" for row in range(n_rows)])

    entries = []
    for name, group in zip(names, ["inner", "inner", "left", "left", "right", None], strict=True):
        entry = {"name": name, "group": group, "direction": one_of(1, -1)}
        entry["weight"] = one_of(1, 2, 0.5)
        entry["per"] = one_of(None, None, None, "size", "f") if name < "e" else None
        entry["transform"] = one_of(None, None, "log", "log1p")
        median = (table[name] / table.get(entry["per"], 1)).median()
        low, high = one_of((None, None), (median / 3, median * 2), ("p5", "p90"), (None, "p80"))
        entry["worst"], entry["best"] = (low, high) if entry["direction"] > 0 else (high, low)
        entries.append(entry)
    for name, group in (("inner", "left"), ("left", None), ("right", one_of(None, "left"))):
        entry = {"name": name, "group": group, "direction": one_of(None, None, -1)}
        entry["weight"] = one_of(1, 3)
        entry["aggregate"] = one_of(None, "mean", "geometric")
        entries.append(entry)

    options = {
        "scale": one_of("percentile", "minmax"),
        "aggregate": one_of("mean", "mean", "geometric"),
        "fill": one_of("none", "none", "median", "worst"),
    }
    return table, entries, options
