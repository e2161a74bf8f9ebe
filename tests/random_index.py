"""Seeded frameworks with everything in them, and tables to go with them."""

import numpy as np
import pandas as pd


def random_index(seed, rows=24):
    """A table, its framework's lines, and options for `rank` and for `naive.scores` alike."""
    random = np.random.default_rng(seed)

    def one_of(*choices):
        return choices[random.integers(len(choices))]

    names = list("abcdef")
    values = np.exp(random.normal(size=(rows, 1)) / 2 + random.normal(size=(rows, 6)) / 2) * 10
    table = pd.DataFrame(values.round(2), columns=names)
    table["e"] = table["e"].round() + 1
    table = table.mask(random.random(table.shape) < one_of(0, 0.15))
    table["size"] = random.uniform(1, 3, rows).round(2)
    table.insert(0, "name", [f"r{row}" for row in range(rows)])

    lines = []
    for name, group in zip(names, ["inner", "inner", "left", "left", "right", None], strict=True):
        line = {"name": name, "group": group, "direction": one_of(1, -1)}
        line["weight"] = one_of(1, 2, 0.5)
        line["per"] = one_of(None, None, None, "size", "f") if name < "e" else None
        line["transform"] = one_of(None, None, "log", "log1p")
        middle = (table[name] / table.get(line["per"], 1)).median()
        low, high = one_of((None, None), (middle / 3, middle * 2), ("p5", "p90"), (None, "p80"))
        line["worst"], line["best"] = (low, high)[:: line["direction"]]
        lines.append(line)
    for name, group in (("inner", "left"), ("left", None), ("right", one_of(None, "left"))):
        line = {"name": name, "group": group, "direction": one_of(None, None, -1)}
        lines.append(
            line | {"weight": one_of(1, 3), "aggregate": one_of(None, "mean", "geometric")}
        )
    options = {
        "scale": one_of("percentile", "minmax"),
        "aggregate": one_of("mean", "mean", "geometric"),
        "fill": one_of("none", "none", "median", "worst"),
    }
    return table, lines, options
