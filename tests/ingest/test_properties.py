"""One table in many spellings gives one result, and no text breaks a parser."""

import csv
import datetime as dt
import io
import math
import tempfile
from pathlib import Path

import pandas as pd
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st
from ingest.workspace import Workspace

from reporter.ingest.parsing.dates import parse_date
from reporter.ingest.parsing.numbers import parse_number, parse_numeric_column
from reporter.spec_inference import draft_spec

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120, phases=[Phase.generate])
NAMES = ["Muñoz", "Zoë O'Neil", "Lima, Ana", "NA", "007", "Müller"]
DAYS = [dt.date(2026, 1, 25), dt.date(2026, 2, 3)]
# `valid` confirms the arbitrary values, some of which would be suspect.
SPEC = '[data]\nid = "Name"\ndate = "Date"\n[metrics]\n' + "".join(
    f"{name} = {{ valid = [-20, 10000] }}\n" for name in ("Power", "Run", "Balance")
)

hundredths = st.tuples(st.integers(1, 999_999), st.integers(6_000, 99_999), st.integers(-2_000, 2_000))
tables = st.lists(hundredths, min_size=len(NAMES) * len(DAYS), max_size=len(NAMES) * len(DAYS), unique=True)
styles = st.fixed_dictionaries(
    {
        "separator": st.sampled_from(",;\t|"),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "marks": st.sampled_from([("", "."), ("", ","), (",", "."), (".", ","), (" ", ",")]),
        "date": st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%d %b %Y", "%B %d, %Y"]),
        "gap": st.sampled_from(["", "NA", "#N/A", "-", "Injured", "n.t."]),
        "line_end": st.sampled_from(["\n", "\r\n"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "order": st.permutations(range(len(NAMES) * len(DAYS))),
    }
    | dict.fromkeys(["title", "footer", "trailing", "clock", "sides"], st.booleans())
)


def serialise_table(table, style):
    def format_number(value):
        return f"{value / 100:,.2f}".translate(dict(zip(b",.", style["marks"], strict=True)))

    rows = []
    for index in style["order"]:
        power, run, balance = table[index]
        clock = f"{run // 6000}:{run % 6000 / 100:05.2f}".replace(".", style["marks"][1])
        sided = f"{format_number(abs(balance))} {'L' if balance < 0 else 'R'}"
        day, athlete = divmod(index, len(NAMES))
        cells = [
            format_number(power),
            clock if style["clock"] else format_number(run),
            sided if style["sides"] else format_number(balance),
        ]
        rows.append([NAMES[athlete], DAYS[day].strftime(style["date"]), *cells])
    rows.append([NAMES[0], dt.date(2026, 2, 20).strftime(style["date"]), *[style["gap"]] * 3])
    lines = [["Squad testing"], []] * style["title"] + [["Name", "Date", "Power", "Run", "Balance"], *rows]
    lines += [["Average", "", format_number(100), format_number(200), format_number(0)]] * style["footer"]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=style["separator"], lineterminator=style["line_end"], quoting=style["quoting"])
    writer.writerows(line + [""] * style["trailing"] for line in lines)
    return text.getvalue().encode(style["encoding"])


def group_by_athlete(rows):
    return {name: [value / 100 for value in row] for name, row in zip(NAMES, rows, strict=True)}


@seeded
@given(tables, styles)
def test_one_table_in_many_spellings(table, style):
    with tempfile.TemporaryDirectory() as directory:
        squad = Workspace(Path(directory)).read(serialise_table(table, style), SPEC)
    assert squad.results.T.to_dict("list") == group_by_athlete(table[len(NAMES) :])
    first_results = {name: history.value[::2] for name, history in squad.timeline.history.items()}
    assert pd.DataFrame(first_results, squad.results.index).T.to_dict("list") == group_by_athlete(table[: len(NAMES)])


@settings(seeded, max_examples=40)
@given(tables, styles)
def test_a_draft_reads_every_spelling_alike(table, style):
    with tempfile.TemporaryDirectory() as directory:
        workspace = Workspace(Path(directory))
        path = workspace.save(serialise_table(table, style))
        squad = workspace.read(path, draft_spec(path).text)
    assume(squad.suspects.empty)
    results = squad.results
    expected = pd.DataFrame(group_by_athlete(table[len(NAMES) :]), ["Power", "Run", "Balance"]).T
    assert results.to_dict() == expected[results.columns].to_dict()


TOKENS = [*"0123456789.,:-+/ '\"%eLR²٣½−", "000", "12", "2026", "ft", "kg", "Mar", "PM", "T", "9" * 40]
text_fragments = st.lists(st.sampled_from(TOKENS), max_size=9).map("".join)


@settings(seeded, max_examples=400)
@given(text_fragments, st.sampled_from(["", "s", "ft-in"]))
def test_any_text_is_a_finite_number_a_date_or_neither(text, unit):
    assert not any(map(math.isinf, [*parse_number(text, unit)[1:3], *parse_date(text)]))


@seeded
@given(st.lists(text_fragments, min_size=1, max_size=6))
def test_a_cell_with_digits_is_read_or_reported(cells):
    numbers = parse_numeric_column(pd.Series(cells, dtype=object))
    for cell, value, unreadable in zip(cells, numbers.values, numbers.unreadable_mask, strict=True):
        if any(digit in cell for digit in "0123456789"):
            assert math.isfinite(value) != unreadable
