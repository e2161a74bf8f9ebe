"""Writes simulated.csv and graded.csv beside this file: python sample_data/simulate.py"""

from pathlib import Path

import numpy as np
import pandas as pd


def simulated(rows: int = 100, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    hidden = 0.1 + random.permutation(rows) / rows
    columns = {
        "a1": hidden + random.normal(0, 0.1, rows),
        "a2": hidden**2,
        "a3": hidden + random.normal(0, 0.5, rows),
        "a4": np.exp(-2 * hidden),
        "a5": random.random(rows),
    }
    return pd.DataFrame(columns).round(5)


def graded(rows: int = 200, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    hidden = random.normal(size=rows)

    def sign_of_quality(noise: float) -> np.ndarray:
        return hidden + random.normal(0, noise, rows)

    columns = {
        "supplier": [f"S{number:03}" for number in range(1, rows + 1)],
        "on_time": 100 / (1 + np.exp(-2 - 0.7 * sign_of_quality(0.5))),
        "defects": np.exp(1 - 0.6 * sign_of_quality(0.6)),
        "audit": 70 + 8 * sign_of_quality(0.7),
        "distance": random.uniform(10, 900, rows),
        "staff": np.exp(random.normal(4, 1, rows)).astype(int) + 1,
        "age": random.integers(1, 60, rows),
        "stars": 1 + np.digitize(sign_of_quality(0.3), [-1.2, -0.4, 0.4, 1.2]),
    }
    return pd.DataFrame(columns).round(2)


if __name__ == "__main__":
    for table in (simulated, graded):
        table().to_csv(Path(__file__).with_name(f"{table.__name__}.csv"), index=False)
