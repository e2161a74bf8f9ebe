"""Clean tables, which tests then save in untidy ways."""

import pandas as pd

FIRMS = pd.DataFrame(
    {"firm": list("ABCDEFG"), "a": [3, 9, 4, 12, 7, 1, 6], "b": [20, 50, 35, 70, 44, 11, 43]}
)
FIRMS_CSV = FIRMS.to_csv(index=False)
ROWS = [[f"N{i}", 10 + 3 * i, 57 - i * 7 % 11, 104 + i * i] for i in range(12)]
NAMES = "name,a,b,c\n"
LINES = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
CLEAN = NAMES + LINES
