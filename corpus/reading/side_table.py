"""Fields for documents, from a table with a row for each file."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import PurePosixPath

from setphrase.core.errors import SetphraseError, UnreadableFileError
from setphrase.core.paths import Location, locate
from setphrase.corpus.documents import BadRecord, Document, Record
from setphrase.corpus.reading.decoding import read_lines
from setphrase.corpus.reading.delimited import HEADER_LINES, find_header, rows_below
from setphrase.corpus.reading.fields import as_text, field_key, with_fields
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_KEYS = ("file", "filename", "file name", "file_name", "path", "document", "id", "name")


def _rows(path: Location) -> Iterator[Mapping[str, object]]:
    if path.suffix.lower() in WORKBOOKS:
        from setphrase.corpus.reading.sheets import header_in, sheets_of

        _, rows = next(sheets_of(Source(path, str(path), "", path.stat().st_size)))
        at, names = header_in(rows, _KEYS[0])
        yield from (dict(zip(names, row, strict=True)) for row in rows[at + 1 :])
    elif any(map(str.strip, lines := read_lines(path))):
        header = find_header(lines[:HEADER_LINES], ",;\t|", _KEYS[0])
        for row in rows_below(header, iter(lines[header.line + 1 :]), str(path)):
            if isinstance(row, BadRecord):
                raise SetphraseError(f"{row}.")
            yield row[1]


def _key(name: str) -> str:
    return name.casefold().replace("\\", "/").removeprefix("./")


@lru_cache(maxsize=1)
def _table(path: Location, fingerprint: str) -> dict[str, dict[str, str]]:
    table: dict[str, dict[str, str]] = {}
    try:
        for row in _rows(path):
            cells = {name.strip(): as_text(value) for name, value in row.items() if name.strip()}
            names = {field_key(name): name for name in cells}
            column = next((names[key] for key in _KEYS if key in names), next(iter(cells), ""))
            if (name := cells.pop(column, "")) and table.setdefault(_key(name), cells) != cells:
                raise SetphraseError(f"{path} has two rows for {name!r}. Keep one.")
    except UnreadableFileError as error:
        raise SetphraseError(f"{path} {error}.") from error
    return table


def with_side_table(
    records: Iterator[Record], source: Source, options: ReadOptions
) -> Iterator[Record]:
    """A row is for a document's id, or for the end of its file's path, with or without a suffix."""
    assert options.metadata
    table = _table(path := locate(options.metadata), options.fingerprint)
    parts = PurePosixPath(_key(source.name if source.is_member else source.key)).parts
    endings = ("/".join(parts[at:]) for at in range(len(parts)))
    names = (own for end in endings for own in (end, *(end.rsplit(".", n)[0] for n in (1, 2))))
    usual, is_reported = next((table[name] for name in names if name in table), None), False
    for record in records:
        if isinstance(record, Document):
            if (fields := table.get(_key(record.id or ""), usual)) is not None:
                record = with_fields(record, fields, options)
            elif not is_reported:
                is_reported = True
                yield BadRecord(source.name, 0, f"has no row in {path.name}", is_warning=True)
        yield record
