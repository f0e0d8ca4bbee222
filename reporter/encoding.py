"""Bytes to text, for data files, specs and templates alike."""

import chardet

from reporter.errors import make_input_error

# Given every code page to choose from, chardet decodes Muñoz as Muńoz.
DEFAULT_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def decode(raw: bytes, label: str, encoding: str | None = None) -> str:
    encoding = encoding or chardet.detect(raw, max_bytes=len(raw) + 1, include_encodings=DEFAULT_ENCODINGS)["encoding"]
    if encoding is None:
        raise make_input_error(
            "binary_file", f"{label} is neither text nor a workbook. Save it as CSV or xlsx.", file=label
        )
    try:
        return raw.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        raise make_input_error(
            "wrong_encoding",
            f'{label} is not {encoding} text. Save it as UTF-8, or name its code page, as in encoding = "cp1250".',
            file=label,
            encoding=encoding,
        ) from error
