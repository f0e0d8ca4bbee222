"""Damaged or absurd input raises an InputError and nothing else, and no text makes a parser slow."""

import contextlib
import io
import random
import re
import time
import zipfile

import pandas as pd
import pytest
import xlwt
from ingest.workspace import make_column_csv

from reporter.errors import InputError
from reporter.i18n.catalog import read_catalog
from reporter.ingest.parsing.dates import is_date_or_time, strip_time
from reporter.ingest.parsing.normalisation import matches_pattern
from reporter.ingest.readers.sources import read_table
from reporter.spec import load_spec

FRAME = pd.DataFrame({"Name": list("ABC"), "Jump": [41.5, 38.0, 44.5]})


def make_xls():
    sheet = (book := xlwt.Workbook()).add_sheet("Data")
    for row, cells in enumerate([FRAME.columns, *FRAME.to_numpy()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def count_refusals(workspace, contents):
    refusal_count = len(contents)
    for content in contents:
        with contextlib.suppress(InputError):
            read_table(workspace.save(content, "data"))
            refusal_count -= 1
    return refusal_count


def test_an_xls_with_random_bytes_is_read_or_refused(workspace):
    rng, contents = random.Random(0), [bytearray(make_xls()) for _ in range(60)]
    for content in contents:
        for _ in range(3):
            content[rng.randrange(512, 2000)] = rng.randrange(256)
    assert count_refusals(workspace, list(map(bytes, contents))) > 0


@pytest.mark.parametrize(("engine", "part"), [("openpyxl", "xl/workbook.xml"), ("odf", "content.xml")])
def test_a_workbook_with_an_invalid_attribute_is_read_or_refused(workspace, engine, part):
    FRAME.to_excel(buffer := io.BytesIO(), index=False, engine=engine)
    source, contents = zipfile.ZipFile(buffer), []
    xml = source.read(part)
    for value in re.finditer(rb'(?<==")(?!urn:|http:)[^"]*', xml):
        with zipfile.ZipFile(changed := io.BytesIO(), "w") as target:
            for name in source.namelist():
                target.writestr(
                    name, xml[: value.start()] + b"x" + xml[value.end() :] if name == part else source.read(name)
                )
        contents.append(changed.getvalue())
    assert count_refusals(workspace, contents) > 0


@pytest.mark.parametrize("key", ["target", "limit", "typical_error", "weight"])
def test_an_integer_too_large_for_a_float_is_refused(key):
    with pytest.raises(InputError, match=key):
        load_spec({"metrics": {"Jump": {"better": "higher", key: 10**400}}})


def test_a_codec_that_encodes_nothing_is_refused():
    with pytest.raises(InputError, match="not a known encoding"):
        load_spec({"data": {"encoding": "undefined"}})


@pytest.mark.parametrize("rule", ["n/0", "1%(n-7)", "n-5"])
def test_a_plural_rule_that_fails_for_some_count_is_refused(workspace, rule):
    path = workspace.save(f'msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural={rule};\\n"\n', "es.po")
    with pytest.raises(InputError, match="header is not valid"):
        read_catalog(path, "es")


def test_repetitive_text_is_rejected_quickly():
    start = time.process_time()
    assert not matches_pattern("*a" * 12 + "*b", "a" * 60)
    assert not is_date_or_time("," * 30_000) and strip_time("," * 30_000)
    assert time.process_time() - start < 1


def test_brackets_in_a_pattern_are_literal():
    assert matches_pattern("force * [n]", "Force at 50 ms [N]") and not matches_pattern("force [n]*", "Force n")


def test_invisible_characters_are_no_part_of_a_name_or_a_number(workspace):
    content = make_column_csv(["\u200e-1.5", "2.5", "3.5"]).replace("Ana", "\u202aAna\u202c\ufffe")
    assert workspace.read(content).results.Test.to_dict() == {"Ana": -1.5, "Ben": 2.5, "Cleo": 3.5}
