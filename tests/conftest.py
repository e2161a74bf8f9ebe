import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from answering import answered
from click.testing import CliRunner

import rankmi
from rankmi.cli.main import cli
from rankmi.core.engine import pairs

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def samples():
    return ROOT / "sample_data"


@pytest.fixture(scope="session")
def edges():
    return ROOT / "tests" / "fixtures" / "edges"


@pytest.fixture(scope="session")
def ambiguous():
    return ROOT / "tests" / "fixtures" / "ambiguous"


@pytest.fixture(scope="session")
def cases_folder():
    return ROOT / "tests" / "fixtures" / "cases"


@pytest.fixture(scope="session")
def published_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the published tables are not beside the checkout")
    return folder


@pytest.fixture
def related():
    """Four features of one hidden factor, the second reversed, and two of noise."""
    random = np.random.default_rng(0)
    values = random.normal(size=(120, 6))
    values[:, :4] += 1.5 * random.normal(size=(120, 1))
    return pd.DataFrame(values * [1, -1, 1, 1, 1, 1], columns=list("abcdxy"))


@pytest.fixture
def write(tmp_path):
    def to_file(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return to_file


@pytest.fixture
def run():
    """Run a command in this process, and check its exit status."""

    def invoke(*arguments, status=0, input=None):
        result = CliRunner().invoke(cli, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture
def document(run):
    """Run a command and parse its output as strict JSON."""
    return lambda *arguments, **options: json.loads(
        run(*arguments, **options).stdout, parse_constant=pytest.fail
    )


@pytest.fixture
def page(tmp_path):
    def made(data, **options):
        answered(
            rankmi.report, data, tmp_path / "r.html", **{"stability": 5, "intervals": 5} | options
        )
        return (tmp_path / "r.html").read_text("utf-8")

    return made


@pytest.fixture
def pair_counts(monkeypatch):
    """A list that receives the number of pairs in each tile that is computed."""
    counts = []
    compute = pairs.compute_rmi_orientations

    def count_and_compute(left, right, tile_pairs):
        counts.append(tile_pairs.shape[1])
        return compute(left, right, tile_pairs)

    monkeypatch.setattr(pairs, "compute_rmi_orientations", count_and_compute)
    return counts
