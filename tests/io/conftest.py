import pytest

import rankmi


@pytest.fixture
def noted(write, recwarn):
    """The table, and all that was said of it."""

    def table_and_notes(content, **options):
        recwarn.clear()
        table = rankmi.read_table(write(content), **options)
        return table, " ".join(str(warning.message) for warning in recwarn)

    return table_and_notes


@pytest.fixture
def reading(edges):
    return edges / "reading"


@pytest.fixture
def read(write):
    return lambda content, **options: rankmi.read_table(write(content), **options)
