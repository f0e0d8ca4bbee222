"""Names that were decoded with the wrong code page."""

import codecs
import itertools
import re

import chardet
import pandas as pd

from reporter.errors import make_input_error
from reporter.ingest.readers.raw_table import RawTable

# UTF-8 that was once read as Windows-1252, as in MuÃ±oz, or a character that was lost.
_MOJIBAKE = re.compile("[ÃÄÅ][\x80-\x9f¡-³µ-¿€‚ƒ„…†‡ˆ‰‹•˜™›]|â€|\ufffd")
# What Windows-1252 makes of other code pages: a symbol against a letter, or a word of accented letters only.
_WRONG_CODE_PAGE = re.compile(r"[^\W\d_][¡-¨¬¯±-³µ¶¸¹¼-¿×÷]|[¡-¨¬¯±-³µ¶¸¹¼-¿×÷][^\W\d_]|[À-ÿ]{4}(?<![a-zA-Z].{4})\b")
_CODE_PAGES = ("cp1250", "cp1251", "cp1253", "cp1254", "cp1257")


def check_names(table: RawTable, header: str, texts: pd.Series) -> None:
    """Raise if the names in `texts` are garbled."""
    names = list(dict.fromkeys(itertools.filterfalse(str.isascii, texts.tolist())))
    patterns = (_MOJIBAKE, _WRONG_CODE_PAGE) if table.has_guessed_code_page else (_MOJIBAKE,)
    example = next((name for name in names if any(pattern.search(name) for pattern in patterns)), None)
    if example is None:
        return
    row = texts.index[texts == example][0]
    settings = {}
    remedy = "It was saved with the wrong encoding before. Export the file again as UTF-8, or retype the names."
    if table.has_guessed_code_page:
        sample = " ".join(names).encode("cp1252", errors="ignore")
        settings["encoding"] = codecs.lookup(
            chardet.detect(sample, include_encodings=_CODE_PAGES)["encoding"] or _CODE_PAGES[0]
        ).name
        remedy = (
            f'Name the code page under [data], probably encoding = "{settings["encoding"]}", or save the file as UTF-8.'
        )
    message = f'{table.label}, row {row}, column "{header}": "{example}" is garbled. {remedy}'
    raise make_input_error("garbled_text", message, file=table.file, example=example, settings=settings)
