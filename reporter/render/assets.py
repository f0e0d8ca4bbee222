"""The typeface and the logo, as data URIs that a page embeds."""

import base64
import io
import re
import unicodedata
from collections.abc import Collection
from functools import cache
from importlib.resources import files
from pathlib import Path

from reporter.errors import make_input_error

_OUTSIDE_LATIN_SUBSET = re.compile("[\u0180-\u0217\u021c-\u1fff\u201e\u2070-\u209f]")
_MAX_LOGO_SIZE = (480, 144)
_MAX_SVG_LOGO_BYTES = 60_000


def make_data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


@cache
def get_font_faces(suffix: str) -> str:
    """Return @font-face rules that embed the bundled font files whose names end in `suffix`."""
    faces = []
    for name, weight in (("regular", 400), ("semibold", 600)):
        content = files("reporter.templates").joinpath("fonts", f"inter-{name}{suffix}").read_bytes()
        source = make_data_uri(content, f"font/{suffix.rpartition('.')[2]}")
        faces.append(f'@font-face{{font-family:"Reporter Inter";font-weight:{weight};src:url({source})}}')
    return "".join(faces)


def get_screen_font_faces(page: str) -> str:
    """Return @font-face rules with the smallest font files that have every letter of `page`."""
    return get_font_faces(".woff2" if _OUTSIDE_LATIN_SUBSET.search(page) else "-latin.woff2")


def format_missing_font_warning(characters: Collection[str], outputs: str = "PDFs") -> str:
    examples, families = " ".join(sorted(characters)[:12]), ", ".join(sorted(set(map(_suggest_font, characters))))
    advice = f"Install the font {families} and build again."
    return f"The {outputs} show boxes for {examples}, which no installed font has. {advice}"


def _suggest_font(character: str) -> str:
    if unicodedata.category(character) == "So":
        return "Noto Color Emoji"
    if unicodedata.east_asian_width(character) in ("W", "F", "H"):
        return "Noto Sans CJK"
    return f"Noto Sans {unicodedata.name(character, 'Symbols').split()[0].title()}"


def load_logo(path: Path) -> str:
    """Return the image at `path` as a data URI, scaled down and without metadata, since every profile has a copy."""
    from xml.etree import ElementTree

    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        content = path.read_bytes()
        if path.suffix.lower() == ".svg":
            if not ElementTree.fromstring(content).tag.endswith("svg") or len(content) > _MAX_SVG_LOGO_BYTES:
                raise ValueError(f"it is not an SVG drawing of at most {_MAX_SVG_LOGO_BYTES // 1000} kB")
            return make_data_uri(content, "image/svg+xml")
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(content))).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = "it is not a picture" if isinstance(error, UnidentifiedImageError) else getattr(error, "strerror", None)
        raise make_input_error(
            "logo_invalid", f"[report] logo: {path} cannot be used: {cause or error}. Give a PNG, JPEG or SVG file."
        ) from error
    image.thumbnail(_MAX_LOGO_SIZE)
    image.info.clear()
    image.quantize(256).save(png := io.BytesIO(), "PNG")
    return make_data_uri(png.getvalue(), "image/png")
