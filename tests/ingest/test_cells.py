"""Numbers, ids and gaps as people type them."""

import pytest
from ingest.workspace import get_notes, get_results, make_column_csv

FEET = '[metrics]\nTest = { unit = "ft-in" }'
NAMED = "[metrics]\nTest = {}\nOther = {}\n"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "12,25", "3"], [1.5, 12.25, 3]),
        (["1,649.04", "1,620", "135"], [1649.04, 1620, 135]),
        (["1.649,04", "1.620", "135"], [1649.04, 1620, 135]),
        (["1,020", "980", "1,150"], [1020, 980, 1150]),
        (["1,620", "1,58", "1,7"], [1.62, 1.58, 1.7]),
        (["1 620", "1\u202f700", "1'800"], [1620, 1700, 1800]),
        (["1.620", "1.700", "1.815"], [1.62, 1.7, 1.815]),
        (["−1.5", "+2", ".5"], [-1.5, 2, 0.5]),
        (["1e-3", "2.5E2", "3"], [0.001, 250, 3]),
        (["12%", "9.5 %", "11"], [12, 9.5, 11]),
        (["80 kg", "75kg", "91"], [80, 75, 91]),
        (["4:31.20", "0:03:16", "1:02:03"], [271.2, 196, 3723]),
        (["1:01,5", "59,8", "1:03"], [61.5, 59.8, 63]),
        (["1.3 L", "6.6 R", "0"], [-1.3, 6.6, 0]),
        (["L 1,3", "6,6% R", "2L"], [-1.3, 6.6, -2]),
    ],
)
def test_spellings(workspace, cells, expected):
    assert get_results(workspace.read(make_column_csv(cells))) == expected


def test_feet_and_inches(workspace):
    squad = workspace.read(make_column_csv(["6-8", "6'5\"", "5′ 11½″", "6 ft 1 in", "74"]), FEET)
    assert get_results(squad) == [80, 77, 71.5, 73, 74]
    assert squad.metrics["Test"].notation == "feet"
    assert '"6-13"' in workspace.get_error_message(make_column_csv(["6-8", "6-13", "6-1"]), FEET)


def test_feet_are_assumed_only_for_a_length(workspace):
    cells = ["6-8", "6-2", "5-11"]
    assert get_results(workspace.read(make_column_csv(cells, "Ht")), "Ht") == [80, 74, 71]
    assert "“Record”" in get_notes(workspace.read(make_column_csv(cells, "Record")))["unused_text_columns"]
    assert 'unit = "ft-in"' in workspace.get_error_message(make_column_csv(cells), NAMED)


def test_minutes_marked_with_primes_or_points_need_a_unit_of_time(workspace):
    content = make_column_csv(["4'31\"", "5'02\"", "4'08\"5", "5.10.3"])
    assert get_results(workspace.read(content, '[metrics]\nTest = { unit = "s" }')) == [271, 302, 248.5, 310.3]
    assert "Test" not in workspace.read(content).metrics


def test_ambiguous_decimal_separator_is_an_error(workspace):
    content = make_column_csv(["1,620", "1,700", "1,815"])
    assert 'decimal = ","' in workspace.get_error_message(content)
    assert get_results(workspace.read(content, '[data]\ndecimal = ","')) == [1.62, 1.7, 1.815]
    assert get_results(workspace.read(content, '[data]\ndecimal = "."')) == [1620, 1700, 1815]


@pytest.mark.parametrize("separator", ",;\t")
def test_points_beside_decimal_commas_are_ambiguous_in_a_long_file(workspace, separator):
    rows = [("Name", "Test", "Other"), *((f"P{index}", f"1.{600 + index}", f'"{index},5"') for index in range(80))]
    content = "\n".join(separator.join(row) for row in rows)
    assert "thousands or decimals" in workspace.get_error_message(content)
    assert get_results(workspace.read(content, '[data]\ndecimal = ","'))[0] == 1600


def test_ids_stay_text(workspace):
    squad = workspace.read("ID,Jump\n007,41.5\n7,38.1\nNA,47.2\nNone,40.0\n1e3,39.0\n")
    assert list(squad.results.index) == ["007", "7", "NA", "None", "1e3"]


@pytest.mark.parametrize("word", ["NA", "#N/A", "#VALUE!", "#DIV/0!", "-", "—", "DNF", "NM", "Injured", "inf", "n/a"])
def test_words_are_missing_values_and_are_counted(workspace, word):
    squad = workspace.read(make_column_csv(["1.5", word, "", "2.5", word, "3.5"]))
    assert get_results(squad) == [1.5, None, None, 2.5, None, 3.5]
    assert get_notes(squad)["missing_words"].endswith("” (2).")


@pytest.mark.parametrize(("last_cell", "count"), [("NA", 2), ("", 1)])
def test_a_word_in_a_name_is_not_counted_for_an_empty_cell(workspace, last_cell, count):
    squad = workspace.read(f"Name,Test,Other\nANA,1.5,1.5\nB,NA,2.5\nC,2.5,3.5\nD,{last_cell},1.5\n")
    assert get_notes(squad)["missing_words"].endswith(f": “NA” ({count}).")


def test_words_are_counted_only_in_rows_and_columns_that_are_used(workspace):
    content = "Name,Team,Test,Spare\nA,x,1.5,NA\nB,x,DNF,1.5\nC,x,2.5,2.5\nD,x,3.5,1.5\nE,y,DNF,1.5\n"
    squad = workspace.read(content, '[data]\nwhere = { Team = "x" }\n[metrics]\nTest = {}')
    assert get_notes(squad)["missing_words"].endswith(": “DNF” (1).")


@pytest.mark.parametrize(
    "invalid_text", ["19:12", "7.1.2", "7.2 ft", "<7", "7-8", "7.1 (7.3)", "2026-03-04", "7.1¹", "3.4e+38"]
)
def test_a_cell_with_digits_is_never_guessed(workspace, invalid_text):
    content = make_column_csv(["7.5", invalid_text, "6.9", "7.2"])
    assert f'data.csv, row 3, column "Test": "{invalid_text}"' in workspace.get_error_message(content)


def test_every_bad_cell_is_listed_or_skipped(workspace):
    content = "Title\n" + make_column_csv(["7.5", "19:12", "6.9", "72", "7.0"])
    metrics = "[metrics]\nTest = { valid = [5, 9] }\nOther = {}\n"
    message = workspace.get_error_message(content, metrics)
    assert "row 4" in message and "row 6" in message and 'unreadable = "skip"' in message
    squad = workspace.read(content, metrics + '[data]\nunreadable = "skip"')
    assert get_results(squad) == [7.5, None, 6.9, None, 7.0]
    assert get_notes(squad)["skipped_cells"].endswith(
        "row 4, column Test (“19:12”); data.csv, row 6, column Test (“72”)."
    )
    assert not workspace.read(make_column_csv([1, 12, 0, 4, 7]), "[metrics]\nTest = {}").notes


@pytest.mark.parametrize(
    ("cells", "decimals"),
    [
        ([11.04, 10.76, 11.02], 2),
        ([263.23, 291.71, 301.55], 2),
        ([0.4197, 0.3231, 0.5293], 3),
        ([1659.534, 1111.9718, 1088.997], 0),
        ([41, 38, 47], 0),
    ],
)
def test_decimals_to_show(workspace, cells, decimals):
    assert workspace.read(make_column_csv(cells)).metrics["Test"].decimals == decimals


@pytest.mark.parametrize("scale", [1e-9, 1e12])
def test_extreme_sizes(workspace, scale):
    values = [1.5 * scale, 2.25 * scale, 3 * scale]
    assert list(workspace.read(make_column_csv(values)).results.Test) == pytest.approx(values, rel=1e-14)


@pytest.mark.parametrize("others", [False, True])
def test_invalid_cell_or_word_after_the_sampled_rows_is_found(workspace, others):
    content = "Name,Test\n" + "".join(
        f"P{index},{'rested' if index % 10 == 0 else index + 0.5}\n" for index in range(100)
    )
    squad = workspace.read(content + "Q,ill\n" * others)
    assert get_notes(squad)["missing_words"].endswith(
        ": “rested” (10) and “ill” (1)." if others else ": “rested” (10)."
    )
    assert "row 102" in workspace.get_error_message(content + "Q,7..5\n")


def test_a_few_finer_results_keep_their_digits(workspace):
    vaults = [f"{4 + index / 10:.1f}" for index in range(11)] + ["4.85"]
    assert workspace.read(make_column_csv(vaults)).metrics["Test"].decimals == 2


def test_column_that_turns_to_text_in_a_later_chunk_keeps_its_values_and_words(workspace):
    rows = "".join(f"P{index},{'NA' if index == 3 else 40.5 + index % 7}{',' * 250}\n" for index in range(5000))
    squad = workspace.read(f"Name,Test{',' * 250}\n{rows}Q,ill\nR,41 cm\n", '[metrics]\nTest = { unit = "cm" }')
    assert (len(squad.results), squad.results.Test["P1"], squad.results.Test["R"]) == (5000, 41.5, 41)
    assert get_notes(squad)["missing_words"].endswith(": “NA” (1) and “ill” (1).")
