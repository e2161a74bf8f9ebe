import pandas as pd
import pytest

import rankmi


@pytest.fixture
def noted(write, recwarn):
    """Read the content as a file. Return the table, and all the warnings as one string."""

    def read_with_warnings(content, **options):
        recwarn.clear()
        table = rankmi.read_table(write(content), **options)
        return table, " ".join(str(warning.message) for warning in recwarn)

    return read_with_warnings


@pytest.fixture
def reading(edges):
    """The folder of sample files in unusual formats."""
    return edges / "reading"


@pytest.fixture
def read(write):
    """Write the content to a file, and return what `read_table` makes of it."""
    return lambda content, **options: rankmi.read_table(write(content), **options)


@pytest.fixture
def read_column(read):
    """Read the cells as a column of a semicolon-separated file, with None for missing values."""

    def read_values(cells, **options):
        rows = "".join(f"r{i};{cell};{i * 7 % 5}\n" for i, cell in enumerate(cells))
        values = read("id;x;y\n" + rows, **options)["x"]
        return [None if pd.isna(value) else value for value in values]

    return read_values
