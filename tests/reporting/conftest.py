import pytest
from answering import answered

import rankmi


@pytest.fixture
def page(tmp_path):
    def made(data, **options):
        answered(
            rankmi.report, data, tmp_path / "r.html", **{"stability": 5, "intervals": 5} | options
        )
        return (tmp_path / "r.html").read_text("utf-8")

    return made
