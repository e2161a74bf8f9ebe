"""The JSON fields that users' scripts rely on. A release may add fields, but never remove one."""

import pytest

COMMON_FIELDS = "schema rows skipped skipped.name skipped.reason warnings provenance"
COMMON_FIELDS += " provenance.version provenance.options provenance.sha256 provenance.files"
ORIENTATION = "orientation orientation.name orientation.direction orientation.assumed"
ORIENTATION += " orientation.reason"
GRADED = "graded.csv --target stars --model link"
# Each command maps to its plain fields, and to the fields of the records in each of its lists.
DOCUMENTS = {
    "select countries.csv -k auto --method robust --stability 3": (
        f"method k selected {ORIENTATION}",
        {
            "attributes": "name rank score direction selected missing p_value stability "
            "copies direction_sure"
        },
    ),
    "groups countries.csv": (
        "",
        {"groups": "name members reliability", "attributes": "name group direction fit"},
    ),
    "matrix countries.csv": ("kind names matrix", {}),
    "rank countries.csv --intervals 3 --lower-is-better birth_rate": (
        f"method varied {ORIENTATION}",
        {
            "attributes": "name direction weight direction_sure title unit",
            "ranking": "row id rank score coverage rank_low rank_high",
        },
    ),
    "rank graded.csv --compare stars --lower-is-better defects": (
        f"method {ORIENTATION} comparison comparison.name comparison.direction comparison.rows "
        "comparison.spearman comparison.moves",
        {
            "attributes": "name direction weight direction_sure title unit",
            "ranking": "row id rank score coverage",
        },
    ),
    "explain countries.csv --row Chad --lower-is-better birth_rate": (
        "row id period rank score strong weak gaps groups versus beaten_by beats basis_rank",
        {
            "attributes": "name value standing weight contribution to_gain_a_place "
            "out_of_reach per ratio"
        },
    ),
    "audit countries.csv --framework framework.csv": (
        "findings",
        {
            "groups": "name reliability weight fit influence reliability_of_members",
            "attributes": "name group fit best_group best_fit weight influence flags",
        },
    ),
    f"evaluate {GRADED}": (
        "folds repeats selected",
        {
            "results": "model subset noise mze mae mze_sd mae_sd",
            "comparisons": "a b noise metric difference p_value",
        },
    ),
    f"fit {GRADED} -o MODEL": (
        "model selected grades link thresholds log_likelihood aic",
        {"coefficients": "name estimate std_error p_value"},
    ),
    "predict ../tests/fixtures/v1-link-linear.json ../tests/fixtures/rows.csv": (
        "",
        {"predictions": "row id grade probabilities"},
    ),
}


def list_fields(document):
    """Yield each key of the document, and "key.inner" for each field of its first record."""
    for key, value in document.items():
        yield key
        first = value[0] if isinstance(value, list) and value else value
        if isinstance(first, dict):
            yield from (f"{key}.{inner}" for inner in first)


@pytest.mark.parametrize("command", DOCUMENTS)
def test_each_command_writes_exactly_its_documented_json_fields(
    document, samples, tmp_path, monkeypatch, command
):
    monkeypatch.chdir(samples)
    plain_fields, record_fields = DOCUMENTS[command]
    expected = {*COMMON_FIELDS.split(), *plain_fields.split(), *record_fields}
    expected |= {
        f"{key}.{inner}" for key, names in record_fields.items() for inner in names.split()
    }
    result = document(*command.replace("MODEL", str(tmp_path / "m.json")).split())
    assert set(list_fields(result)) == expected
    assert all(list(result[key][0]) == names.split() for key, names in record_fields.items())
