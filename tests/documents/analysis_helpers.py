"""Readers of the blocks that the analysis and the methods are built from."""

import tomllib

from helpers import get_example_paths

import reporter
from reporter.documents import model


def create_context(data, spec=None):
    return reporter.analyse(data, spec)._documents.get_context("report")


def create_example_context(name, **sections):
    """Return the context of the example `name`, with `sections` in place of those of its spec."""
    data_path, spec_path = get_example_paths(name)
    return create_context(data_path, tomllib.loads(spec_path.read_text("utf-8")) | sections if sections else spec_path)


def find_blocks(section, block_type):
    return [block for block in model.iter_blocks([section]) if isinstance(block, block_type)]


def find_section(part, section_id):
    return next((section for section in find_blocks(part, model.Section) if section.id == section_id), None)


def format_section(context, section):
    """Return every word of `section`, with the labels of its figures, on one line."""
    contents = []
    for block in model.iter_blocks([section]):
        match block:
            case model.Section():
                contents += [block.short_title, block.heading]
            case model.Heading() | model.Paragraph():
                contents.append(block.content)
            case model.BulletList():
                contents += block.items
            case model.Details():
                contents.append(block.summary)
            case model.Figure():
                contents += [block.title, *(label.text for label in block.drawing.labels), block.caption]
            case model.Table():
                contents += [column.heading for column in block.columns]
                contents += [text for row in block.rows for cell in row.cells for text in (cell.content, cell.note)]
    return " ".join(" ".join(map(context.format_text, contents)).split())


def format_rows(context, table):
    """Map the first cell of each row of `table` to the text of its other cells."""
    rows = ([" ".join(context.format_text(cell.content).split()) for cell in row.cells] for row in table.rows)
    return {label: values for label, *values in rows}
