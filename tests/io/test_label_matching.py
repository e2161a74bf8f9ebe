"""Labels of several files match one to one, and only where they name the same row."""

import itertools
import random
import string
import tracemalloc

import pandas as pd
import pycountry
import pytest

from rankmi.errors import InputError
from rankmi.heuristics.countries import identify_countries
from rankmi.heuristics.labels import find_similar_labels
from rankmi.io.label_matching import FileLabels, check_matches, match_labels
from rankmi.io.options import Source
from rankmi.messages import command_line_mode

TREES = ["Oak", "Elm", "Fir", "Yew"]
COUNTRIES = [country.name for country in pycountry.countries][:25]


def make_files(*label_lists):
    return [
        FileLabels(f"{name}.csv", labels, identify_countries(labels))
        for name, labels in zip("abcd", label_lists, strict=False)
    ]


def find_changes(*label_lists):
    renames = match_labels(make_files(*label_lists)).renames
    return [{old: new for old, new in file.items() if old != new} for file in renames]


def check(*label_lists, is_join=True, **options):
    files = make_files(*label_lists)
    return check_matches(files, match_labels(files), Source("a.csv", **options), is_join)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("St. John's", "ST JOHNS"),
        ("Côte d’Or", "Cote d'Or"),
        ("Łódź", "Lodz"),
        ("Tromsø", "TROMSO"),
        ("Diyarbakır", "DIYARBAKIR"),
        ("İzmir", "Izmir"),
        ("Hà Nội", "Hanoi"),
        ("Gießen", "GIESSEN"),
        ("Москва", "МОСКВА"),
        ("Йошкар-Ола", "И\u0306ошкар Ола"),
        ("Baden–Baden", "Baden - Baden"),
        ("Acme, Inc.", "Acme (Inc)"),
        ("Town 1", "TOWN-1"),
        ("No.5", "No 5"),
        ("1 - 2", "1-2"),
        ("ＡＢＣ", "abc"),
        ("1", "1.0"),
        ("-12", "-12,00"),
        ("9007199254740993", "9007199254740993.0"),
    ],
)
def test_two_spellings_match_under_the_first(first, second):
    assert find_changes([first], [second]) == [{}, {second: first}]
    assert find_changes([second], [first]) == [{}, {first: second}]


DISTINCT_LABELS = [
    *["C", "C++", "C#", "A", "A+", "A-", "A--", "(B-)", "(B)", "A- rated", "A rated"],
    *["1", "-1", "+1", "11", "1.1", "1.10", "1 1", "1-1", ".1", "01", "1.000", "1000", "1,000"],
    *["A1-11", "A11-1", "A111", "Zone -1", "Zone 1", "Zone .1", "10²", "102", "$5", "5%", "5"],
    *["राम", "रीमा", "กา", "ก่า", "かき", "かぎ", "мой", "мои", "-", ".", "()"],
    *["9007199254740992", "9007199254740993"],
]


def test_labels_that_differ_in_meaning_never_match():
    for first, second in itertools.combinations(DISTINCT_LABELS, 2):
        assert find_changes([first], [second]) == [{}, {}]


def test_a_label_with_two_possible_partners_matches_neither():
    assert find_changes(["Ash", "ASH"], ["ash"]) == [{}, {}]
    assert find_changes(["ash"], ["Ash", "ASH"]) == [{}, {}]
    with pytest.raises(InputError, match="similar but do not match: 'Ash' and 'ash'"):
        check([*TREES, "Ash", "ASH"], [*TREES, "ash"])


def test_equal_labels_match_first_and_the_rest_one_to_one():
    assert find_changes(["Ash", "ASH"], ["ash", "Ash"]) == [{}, {"ash": "ASH"}]
    assert find_changes(["Ash", "ASH"], ["ash", "Ash"], ["Oak"]) == [{}, {"ash": "ASH"}, {}]
    assert find_changes(["Oak"], ["Ash"], ["ASH"], ["ash"])[2:] == [{"ASH": "Ash"}, {"ash": "Ash"}]


@pytest.mark.parametrize("seed", range(5))
def test_no_two_labels_of_a_file_become_one_row(seed):
    rng = random.Random(seed)
    spellings = [["Ash", "ASH", "ash", "A.S.H."], ["1", "1.0", "(1)"], ["C"], ["C++", "c++"]]
    meaning = {label: index for index, labels in enumerate(spellings) for label in labels}
    for _ in range(100):
        lists = [rng.sample(list(meaning), rng.randint(1, 6)) for _ in range(rng.randint(2, 4))]
        renames = match_labels(make_files(*lists)).renames
        shown = {}
        for labels, file in zip(lists, renames, strict=True):
            assert list(file) == labels and len(set(file.values())) == len(labels)
            for label, row in file.items():
                assert meaning[label] == meaning[row]
                assert shown.setdefault(label, row) == row  # Equal labels are always one row.
                assert row in shown  # This file or an earlier one has the label that is shown.


def test_countries_match_only_beside_a_table_about_countries():
    first = ["Czechia", "South Korea", "Niger"]
    second = ["Czech Republic", "Korea, Rep.", "Nigeria"]
    expected = [{}, {"Czech Republic": "Czechia", "Korea, Rep.": "South Korea"}]
    assert find_changes(COUNTRIES + first, COUNTRIES + second) == expected
    assert find_changes(first, COUNTRIES + second) == expected
    assert find_changes(first, second) == [{}, {}]


def test_a_note_lists_the_inexact_matches():
    assert match_labels(make_files(TREES, TREES)).notes == []
    assert match_labels(make_files(TREES, ["OAK", "Elm"])).notes == [
        "Matched 1 label of b.csv to another spelling: 'OAK' to 'Oak'."
    ]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Willow", "Wilow"),
        ("Willow", "Wlilow"),
        ("Willow", "Pillow"),
        ("Russia", "Russian Federation"),
        ("Red Ash", "Ash, Red"),
        ("Town_1", "Town 1"),
        ("007", "7"),
        ("1.50", "1.5"),
        ("Новгород", "Навгород"),
    ],
)
def test_similar_labels_stop_a_join_unless_one_is_kept(first, second):
    lists = [*TREES, first], [*TREES, second]
    with pytest.raises(InputError, match=f"a.csv and b.csv .* '{first}' and '{second}'"):
        check(*lists)
    for options in ({"keep": first}, {"keep": second.upper()}, {"no_tidy": True}):
        (note,) = check(*lists, **options)
        assert f"a.csv lacks 1 row: '{second}'. b.csv lacks 1 row: '{first}'." in note


def test_the_stop_offers_both_readings_and_keep_covers_one_pair():
    lists = [*TREES, "Willow", "Poplar"], [*TREES, "Wilow", "Popler"]
    with command_line_mode(), pytest.raises(InputError, match="--alias Wilow=Willow.*--keep Wilow"):
        check(*lists)
    with pytest.raises(InputError, match="do not match: 'Poplar' and 'Popler'\\."):
        check(*lists, keep="Wilow")


def test_labels_that_are_not_alike_only_get_a_note(cases_folder):
    folder = cases_folder / "files" / "join-labels"
    first, second = (pd.read_csv(folder / name)["name"].tolist() for name in ("a.csv", "b.csv"))
    (note,) = check(first, second)
    assert "a.csv lacks 3 rows" in note and "b.csv lacks 3 rows" in note
    for pair in [("Town 11", "Town 12"), ("Somalia", "Somaliland"), ("1001", "1002")]:
        assert len(check([*TREES, pair[0]], [*TREES, pair[1]])) == 1


def test_known_countries_and_aggregates_are_never_alike():
    first = ["Iran", "Niger", "South Africa", "East Asia & Pacific"]
    second = ["Iraq", "Nigeria", "Africa", "East Asia and Pacific"]
    assert len(check(COUNTRIES + first, COUNTRIES + second)) == 1
    with pytest.raises(InputError, match="'Portugal' and 'Portugual'"):
        check([*COUNTRIES, "Portugal"], [*COUNTRIES, "Portugual"])


def test_a_file_with_both_labels_shows_that_they_differ():
    assert len(check([*TREES, "Marian"], [*TREES, "Marion"], [*TREES, "Marian", "Marion"])) == 1


def test_too_few_matches_are_reported_before_similar_labels():
    assert len(check(TREES, TREES[:2])) == 1
    with pytest.raises(InputError, match="Only 2 of the 5 labels in a.csv .* 'Fir', 'Yew'"):
        check([*TREES, "Willow"], [*TREES[:2], "Wilow"])
    assert len(check(TREES, ["Ash"], no_tidy=True)) == 1


def test_stacked_files_never_stop():
    assert check(["Class A", "Class B"], ["Class C", "Class D"], is_join=False) == []
    assert check([*TREES, "Willow"], [*TREES, "Ash"], is_join=False) == []
    (note,) = check([*TREES, "Willow"], [*TREES, "Wilow"], is_join=False)
    assert "'Willow' and 'Wilow'" in note and "alias=" in note


def test_typing_errors_are_found_as_by_the_definition():
    def list_deletions(text):
        return {text} | {text[:index] + text[index + 1 :] for index in range(len(text))}

    rng = random.Random(0)
    outcomes = set()
    for _ in range(500):
        first, second = ("".join(rng.choices("abя", k=rng.randint(4, 6))) for _ in range(2))
        are_similar = bool(list_deletions(first) & list_deletions(second))
        assert bool(find_similar_labels([first], [second], [])) == are_similar
        outcomes.add(are_similar)
    assert outcomes == {True, False}


def test_memory_grows_in_line_with_the_length_of_the_labels():
    rng = random.Random(0)
    first, second = ("".join(rng.choices(string.ascii_lowercase, k=20_000)) for _ in range(2))
    tracemalloc.start()
    try:
        pairs = find_similar_labels([first], [second, first[1:]], [])
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert pairs == [(first, first[1:])]
    assert peak < 200 * 60_000  # Holding each deletion as text would take 400 MB.


def test_published_files_match_by_name_as_they_do_by_code(published_data):
    def read_codes(name, skiprows):
        path = published_data / "countries" / name
        table = pd.read_csv(path, skiprows=skiprows, usecols=[0, 1], keep_default_na=False)
        return dict(table.to_numpy().tolist())

    owid = read_codes("owid-life-expectancy.csv", 0)
    owid_names = {code: name for name, code in owid.items() if code}
    for name in ("worldbank-gdp.csv", "worldbank-infant-mortality.csv"):
        bank = read_codes(name, 4)
        expected = {label: owid_names.get(code, label) for label, code in bank.items()}
        assert match_labels(make_files(list(owid), list(bank))).renames[1] == expected
        for year in (2015, 2016):
            happiness = pd.read_csv(published_data / "countries" / f"happiness-{year}.csv")
            assert len(check(happiness["Country"].tolist(), list(bank))) == 1
        assert len(check(list(owid), list(bank))) == 1
