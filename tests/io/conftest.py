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
