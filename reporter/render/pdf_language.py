"""The language of a PDF from Cairo, which PlutoPrint cannot set. Rewriting the file with pypdf doubles its cost."""

import re
import struct
import zlib

_CATALOG = re.compile(rb"<<\s*/Type /Catalog(.*?)>>", re.DOTALL)
_TRAILER_ENTRY = re.compile(rb"/(Size|Root|Info) (\d+)")
_STREAM_START = b"\nstream\n"


def set_pdf_language(pdf: bytes, language: str) -> bytes:
    """Append an incremental update that repeats the catalog of `pdf` with /Lang set to the tag `language`."""
    previous_offset = int(pdf.rpartition(b"startxref")[2].split()[0])
    trailer = pdf[previous_offset:].partition(_STREAM_START)[0]
    numbers = {key: int(number) for key, number in _TRAILER_ENTRY.findall(trailer)}
    # Cairo writes the catalog into its last object stream.
    stream_offset = pdf.index(_STREAM_START, pdf.rindex(b"/Type /ObjStm")) + len(_STREAM_START)
    (entries,) = _CATALOG.findall(zlib.decompressobj().decompress(pdf[stream_offset:]))
    root, size = numbers[b"Root"], numbers[b"Size"]
    catalog = b"%d 0 obj\n<< /Type /Catalog%s/Lang (%s) >>\nendobj\n" % (root, entries, language.encode("ascii"))
    offset = len(pdf) + len(catalog)
    rows = struct.pack(">BIHBIH", 1, len(pdf), 0, 1, offset, 0)
    dictionary = (
        f"<< /Type /XRef /Size {size + 1} /Index [{root} 1 {size} 1] /W [1 4 2] /Length {len(rows)} "
        f"/Root {root} 0 R /Info {numbers[b'Info']} 0 R /Prev {previous_offset} >>"
    )
    cross_references = b"%d 0 obj\n%s\nstream\n%s\nendstream\nendobj\n" % (size, dictionary.encode(), rows)
    return b"%s%s%sstartxref\n%d\n%%%%EOF\n" % (pdf, catalog, cross_references, offset)
