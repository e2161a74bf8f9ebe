"""No output shows a cell of an excluded column: no label, note, error, plot or saved file."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import rankmi

SECRET = "corp.example"
N_ROWS = 30
RANKED = ["--higher-is-better", "sales", "-k", "all"]


@pytest.fixture
def staff():
    random = np.random.default_rng(0)
    skill = random.normal(size=N_ROWS)
    table = pd.DataFrame({"email": [f"p{row}@{SECRET}" for row in range(N_ROWS)]})
    for name in ("sales", "calls", "deals"):
        table[name] = (50 + 5 * skill + 3 * random.normal(size=N_ROWS)).round(1)
    return table.assign(grade=pd.qcut(skill, 3, labels=False))


@pytest.fixture
def save(tmp_path):
    def to_file(table, name="staff.csv"):
        path = tmp_path / name
        if path.suffix == ".csv":
            table.to_csv(path, index=False)
        elif path.suffix == ".json":
            table.to_json(path, orient="records")
        else:
            table.to_parquet(path)
        return path

    return to_file


def read_output(path):
    if path.suffix != ".xlsx":
        return path.read_text("utf-8")
    with zipfile.ZipFile(path) as book:
        return "".join(book.read(member).decode() for member in book.namelist())


def test_the_next_text_column_labels_the_report(run, cases_folder, tmp_path):
    path = cases_folder / "columns/exclude-label.csv"
    flags = ["--exclude", "email", "--intervals", 2, "--stability", 2, *RANKED]
    run("report", path, "-o", tmp_path / "r.html", *flags)
    markup = read_output(tmp_path / "r.html")
    assert "Birch" in markup and SECRET not in markup and "email" not in markup


@pytest.mark.parametrize(
    ("command", "flags", "outputs"),
    [
        ("select", [], {"--write": "s.csv"}),
        ("groups", [], {}),
        ("matrix", [], {"-o": "m.csv"}),
        ("rank", RANKED, {"--save": "basis.json", "--plot": "p.svg"}),
        ("rank", [*RANKED, "--id", "email"], {"-o": "r.xlsx"}),
        ("rank", [*RANKED, "--id", "email", "--format", "table"], {}),
        ("rank", [*RANKED, "--format", "csv"], {}),
        ("explain", [*RANKED, "--row", "0"], {}),
        ("fit", ["--target", "grade"], {"-o": "model.json"}),
    ],
)
def test_no_command_shows_an_excluded_cell(run, staff, save, tmp_path, command, flags, outputs):
    files = [word for flag, name in outputs.items() for word in (flag, tmp_path / name)]
    assert SECRET not in run(command, save(staff), "--exclude", "email", *flags, *files).output
    for name in outputs.values():
        text = read_output(tmp_path / name)
        assert SECRET not in text and "email" not in text


@pytest.mark.parametrize(
    "form", ["t.csv", "t.json", "t.parquet", "frame", "index", "index.parquet"]
)
def test_an_excluded_column_is_not_the_label_in_any_format(staff, save, form):
    table = staff.set_index("email", drop=False) if form.startswith("index") else staff
    data = save(table, form) if "." in form else table
    ranking = rankmi.rank(data, "all", exclude="email", higher_is_better="sales")
    assert ranking.skipped["email"] == "excluded"
    assert SECRET not in json.dumps(ranking.to_dict())
    shown = rankmi.rank(data, "all", higher_is_better="sales")
    assert SECRET in json.dumps(shown.to_dict())
    assert ranking.table["rank"].tolist() == shown.table["rank"].tolist()


def test_columns_leaves_the_label_and_an_exact_id_wins_over_a_glob(staff):
    for options in ({"columns": ["sales", "calls"]}, {"id": "email", "exclude": "e*"}):
        assert rankmi.select(staff, **options).skipped["email"] == "label"


def test_an_excluded_id_is_not_shown(staff, save):
    selection = rankmi.select(staff, id="email", exclude="email")
    assert selection.skipped == {"email": "excluded"}
    assert "does not label the rows" in selection.warnings[0]
    assert "email" not in rankmi.read_table(save(staff), id="email", exclude="email")


def test_a_saved_label_gives_way_to_an_exclusion(run, staff, save, tmp_path):
    path = save(staff)
    run("fit", path, "--target", "grade", "-o", tmp_path / "m.json")
    run("rank", path, *RANKED, "--save", tmp_path / "b.json")
    for words in (
        ["predict", tmp_path / "m.json", path],
        ["rank", path, "--basis", tmp_path / "b.json"],
    ):
        assert SECRET in run(*words).output
        assert SECRET not in run(*words, "--exclude", "email").output


def test_the_question_and_errors_describe_rows_without_excluded_cells(run, staff, save):
    asked = run("rank", save(staff), "--exclude", "email", status=1).output
    assert "--higher-is-better" in asked and SECRET not in asked

    framework = pd.DataFrame({"name": ["sales", "deals"], "direction": 1, "per": ["calls", None]})
    staff.loc[3, "calls"] = 0
    with pytest.raises(rankmi.InputError, match="is 0 in row 3"):
        rankmi.rank(staff, framework=framework, exclude="email")
    with pytest.raises(rankmi.InputError, match="'calls' is excluded, but .* divided by it"):
        rankmi.rank(staff, framework=framework, exclude="calls")


@pytest.mark.parametrize("label", [f"all@{SECRET}", f"O'Neil, {SECRET}", f"{SECRET} {'x' * 90}"])
def test_a_row_that_may_be_a_total_is_not_quoted(run, staff, save, label):
    staff = staff.drop(columns="grade")
    staff.loc[N_ROWS] = [f"z{label}", *staff.iloc[:, 1:].sum().round(1)]
    path = save(staff)
    assert SECRET in run("select", path, status=1).output
    message = run("select", path, "--exclude", "email", status=1).output
    assert f"ine {N_ROWS + 2}" in message and SECRET not in message
    with pytest.raises(rankmi.InputError) as caught:
        rankmi.select(path, exclude="email")
    assert SECRET not in str(caught.value)


def test_a_total_row_is_dropped_although_its_label_is_excluded(staff, save):
    staff.loc[N_ROWS] = ["Total", *staff.iloc[:, 1:].sum().round(1)]
    assert rankmi.select(save(staff), exclude="email").rows == N_ROWS


def test_a_dropped_line_is_not_quoted(staff):
    text = staff.to_csv(index=False) + f"\nSource: ask p3@{SECRET}\n"
    assert SECRET in " ".join(rankmi.select(io.StringIO(text)).warnings)
    notes = " ".join(rankmi.select(io.StringIO(text), exclude="email").warnings)
    assert "Dropped 1 row" in notes and SECRET not in notes


def test_files_are_joined_on_an_excluded_key_without_showing_it(run, staff, save):
    left = save(staff[["email", "sales", "calls"]][1:], "left.csv")
    right = save(staff[["email", "deals"]][::-1].rename(columns={"email": "mail"}), "right.csv")
    hidden = run("rank", left, right, *RANKED, "--exclude", "email")
    shown = run("rank", left, right, *RANKED)
    assert "lacks 1 row" in hidden.stderr and SECRET in shown.stderr
    assert SECRET not in hidden.output
    joined = rankmi.read_table([left, right], exclude="email")
    pd.testing.assert_frame_equal(joined, rankmi.read_table([left, right]).drop(columns="email"))

    twice = save(pd.concat([staff, staff[:1]])[["email", "deals"]], "twice.csv")
    assert SECRET not in run("select", left, twice, "--exclude", "email", status=1).output


def test_filters_and_pivots_quote_no_excluded_cell(run, staff, save):
    long = staff.melt("email", var_name="what", value_name="amount")
    pivot = ["--pivot", "what", "--values", "amount", "--exclude", "email"]
    assert SECRET not in run("rank", save(long), *pivot, *RANKED).output
    repeated = save(pd.concat([long, long[:1]]))
    assert SECRET not in run("select", repeated, *pivot, status=1).output
    for flags in (["--where", "email=nobody"], ["--where-not", "email=p3@corp"], ["--transpose"]):
        assert (
            SECRET not in run("select", save(staff), "--exclude", "email", *flags, status=1).output
        )


def test_the_report_hides_a_filter_on_an_excluded_column(run, staff, save, tmp_path):
    path = save(staff.assign(clinic=["Oncology", "Dental"] * 15))
    flags = ["--where", "clinic=Oncology", "--intervals", 2, "--stability", 2]
    flags += ["--higher-is-better", "[sdg]*s"]
    run(
        "report",
        path,
        "-o",
        tmp_path / "r.html",
        *flags,
        "--higher-is-better",
        "calls",
        "--exclude",
        "grade",
        "--exclude",
        "clinic",
        "--id",
        "clinic",
    )
    markup = read_output(tmp_path / "r.html")
    assert "Oncology" not in markup and "clinic" not in markup
    assert "to include by a column that is not shown" in markup


def test_excluding_the_label_does_not_let_years_be_pooled(staff, save):
    years = pd.concat([staff.assign(year=2020), staff.assign(year=2021)])
    with pytest.raises(rankmi.InputError, match="time='year'"):
        rankmi.rank(save(years), exclude="email", higher_is_better="sales")


def test_advice_on_another_column_keeps_a_number_that_an_excluded_column_has_too(run, staff, save):
    staff["badge"] = np.arange(N_ROWS)[::-1] + 9990
    staff.loc[[3, 8], "sales"] = 9999
    message = run("select", save(staff), "--exclude", "badge", status=1).output
    assert "sales=9999" in message and "<excluded>" not in message
    message = run(
        "select", save(staff), "--exclude", "badge", "--where", "badge=1", status=1
    ).output
    assert "<excluded>" in message and "10019" not in message
