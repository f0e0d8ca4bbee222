"""The appearance of each cell style, which HTML, Word and Excel share."""

from typing import NamedTuple

from reporter.documents.model import CellStyle
from reporter.figures.palette import MUTED, PANEL, RULE, WHITE, Palette, mix_colours


class CellAppearance(NamedTuple):
    """`colour` is that of the text. None stands for the default."""

    colour: str | None = None
    is_bold: bool = False
    background: str | None = None


def get_cell_appearances(palette: Palette) -> dict[CellStyle, CellAppearance]:
    return {
        "": CellAppearance(),
        "strong": CellAppearance(is_bold=True),
        "muted": CellAppearance(MUTED),
        "better": CellAppearance(palette.good, True),
        "worse": CellAppearance(palette.bad, True),
        "top": CellAppearance(None, True, mix_colours(WHITE, palette.good, 0.2)),
        "top far": CellAppearance(None, True, mix_colours(WHITE, palette.good, 0.38)),
        "bottom": CellAppearance(background=mix_colours(WHITE, palette.bad, 0.11)),
        "bottom far": CellAppearance(background=mix_colours(WHITE, palette.bad, 0.24)),
        "high": CellAppearance(None, True, RULE),
        "low": CellAppearance(MUTED, False, mix_colours(WHITE, PANEL, 0.7)),
    }
