"""Excel and ODS workbooks."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from setphrase.core.errors import UnreadableFileError
from setphrase.corpus.reading.archives import open_package
from setphrase.corpus.reading.decoding import read_bytes
from setphrase.corpus.reading.delimited import HEADER_LINES
from setphrase.corpus.reading.fields import Row, as_text, field_key, resolve_fields
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source

MAX_CELLS = 50_000_000
_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c [^<>]*?\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>]*+(?<!/)>"""
)


def _check_extent(source: Source) -> None:
    """Calamine holds every cell of the rectangle that a sheet spans, and can't fail gracefully."""
    with open_package(source) as package:
        for name in package.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                columns, rows = {b"A"}, 0
                for cell in _FILLED_CELL.finditer(package.read(name)):
                    columns.add(cell[1])
                    rows = max(rows, int(cell[2]))
                last = max(columns, key=lambda column: (len(column), column))
                if rows * sum((c - 64) * 26**at for at, c in enumerate(last[::-1])) > MAX_CELLS:
                    raise UnreadableFileError(
                        f"has a sheet that spans over the limit of {MAX_CELLS:,} cells"
                    )


def sheets_of(source: Source) -> Iterator[tuple[str, list[list[Any]]]]:
    """Each one's name and rows."""
    if (content := read_bytes(source.file)).startswith(b"PK"):
        _check_extent(source)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            yield name, sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise UnreadableFileError(f"can't be read as a workbook: {error}") from error


def header_in(rows: list[list[Any]], field: str) -> tuple[int, list[str]]:
    """The first row that names the field; failing that, the fullest."""
    head = [list(map(as_text, row)) for row in islice(rows, HEADER_LINES)] or [[]]
    named = (at for at, row in enumerate(head) if field_key(field) in map(field_key, row))
    at = next(named, max(range(len(head)), key=lambda at: sum(map(bool, head[at]))))
    return at, head[at]


def sheet_rows(source: Source, options: ReadOptions) -> Iterator[Row]:
    """Of every sheet that has the text's column. Rows are numbered on from sheet to sheet."""
    sheets = [
        (name, rows, *header_in(rows, options.text_field)) for name, rows in sheets_of(source)
    ]
    wanted, base = field_key(options.text_field), 0
    if not (kept := [own for own in sheets if wanted in map(field_key, own[3])]):
        resolve_fields((name for own in sheets for name in own[3] if name), source, options)
    for sheet, rows, header, names in kept:
        text, extra = [*map(field_key, names)].index(wanted), {"sheet": sheet} if kept[1:] else {}
        for number, row in enumerate(rows[header + 1 :], base + header + 2):
            if any(cell != "" for cell in row):
                cells = [int(c) if type(c) is float and c.is_integer() else c for c in row]
                cells[text] = cells[text] if type(cells[text]) is str else as_text(cells[text])
                yield number, extra | dict(zip(names, cells, strict=True))
        base += len(rows)
