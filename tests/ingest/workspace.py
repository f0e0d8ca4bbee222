"""A directory in which a test saves files and reads them with a spec."""

import tomllib
from pathlib import Path

import openpyxl
import pytest

from reporter.errors import InputError
from reporter.i18n.localiser import Localiser
from reporter.ingest import read_squad
from reporter.model.messages import Message
from reporter.spec import load_spec

ATHLETE_NAMES = ["Ana", "Ben", "Cleo", "Dev", "Eli", "Fay", "Gus", "Hana", "Ivo", "Jo", "Kai", "Lea"]


class Workspace:
    def __init__(self, directory: Path):
        self.directory = directory

    def save(self, content, name="data.csv"):
        path = self.directory / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def save_workbook(self, sheets, name="data.xlsx", edit=None):
        """Save the rows of `sheets`, by title. `edit` is called with the first worksheet."""
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        if edit:
            edit(book.worksheets[0])
        book.save(self.directory / name)
        return self.directory / name

    def save_files(self, data):
        """`data` is one file's content, contents by file name, or a path or DataFrame."""
        if isinstance(data, dict):
            return [self.save(content, name) for name, content in data.items()]
        return self.save(data) if isinstance(data, str | bytes) else data

    def read(self, data, spec=""):
        return read_squad(self.save_files(data), load_spec(tomllib.loads(spec)))

    def get_error_message(self, data, spec=""):
        with pytest.raises(InputError) as caught:
            self.read(data, spec)
        return str(caught.value)

    def get_issue(self, data, spec=""):
        with pytest.raises(InputError) as caught:
            self.read(data, spec)
        return caught.value.issues[0]


def make_column_csv(cells, header="Test", separator=","):
    rows = [
        ("Name", header, "Other"),
        *((ATHLETE_NAMES[index], cell, index * index) for index, cell in enumerate(cells)),
    ]
    return "".join(separator.join('"' + str(cell).replace('"', '""') + '"' for cell in row) + "\n" for row in rows)


def get_results(squad, metric="Test"):
    return [None if value != value else round(value, 9) for value in squad.results[metric]]


def get_note_parameters(squad, kind):
    (found,) = [note.parameters for note in squad.notes if note.code == kind]
    return found


def get_notes(squad):
    """Return the English text of each note, by code."""
    localiser = Localiser.for_squad(squad)
    return {note.code: localiser.format_text(Message("notes", note.code, **note.parameters)) for note in squad.notes}


def make_csv(header, make_rows, names=ATHLETE_NAMES):
    """Return a CSV with the rows that `make_rows(index)` gives for each of `names`, each after the name."""
    rows = [f"{name},{row}" for index, name in enumerate(names) for row in make_rows(index)]
    return "\n".join([f"Name,{header}", *rows, ""])
