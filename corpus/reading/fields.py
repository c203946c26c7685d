"""Records with named fields, from JSON Lines, CSV or Parquet, as documents."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, islice

from setphrase.corpus.documents import MAX_DOCUMENT_SIZE, BadRecord, Document, Record
from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source
from setphrase.corpus.reading.times import AmbiguousDateError, evident_order, parse_time

# A record's line (or row) and its fields.
Row = tuple[int, Mapping[str, object]]
# How many records show which fields a file has and how it writes dates.
_SAMPLE_ROWS, _SAMPLE_BYTES = 10_000, 2**28
_ROLES = ("text", "id", "time", "group")


def field_key(name: str) -> str:
    return name.strip().casefold()


@lru_cache(maxsize=256)
def _spelled_as_in(names: tuple[str, ...], fields: tuple[str, ...]) -> tuple[str, ...]:
    by_key = {field_key(name): name for name in reversed(names)}
    return tuple(f if f in names else by_key.get(field_key(f), f) for f in fields)


def resolve_fields(names: Iterable[str], source: Source, options: ReadOptions) -> tuple[str, ...]:
    """The file's own names for the text, id, time and group fields."""
    present = tuple(dict.fromkeys(names))
    chosen = options.text_field, options.id_field, options.time_field, options.group_field
    asked = dict(zip(_ROLES, chosen, strict=True))
    resolved = _spelled_as_in(present, tuple(wanted or role for role, wanted in asked.items()))
    for (role, wanted), name in zip(asked.items(), resolved, strict=True):
        if wanted and name not in present:
            listed = ", ".join(repr(name[:40]) for name in present[:20]) or "none"
            raise SetphraseError(
                f"{source.name} has no field or column {wanted!r} (it has {listed}). "
                f"Name the right one with --{role}-field."
            )
    return resolved


def documents_from_rows(
    rows: Iterator[Row | BadRecord], source: Source, options: ReadOptions
) -> Iterator[Record]:
    sample = _sample(rows)
    good = [row[1] for row in sample if not isinstance(row, BadRecord | Exception)]
    fields = resolve_fields(chain.from_iterable(good), source, options) if good else _ROLES
    order = options.date_order or evident_order(row.get(fields[2]) for row in good)
    for row in chain(sample, rows):
        if isinstance(row, Exception):
            raise row
        yield row if isinstance(row, BadRecord) else _document(row, fields, order, source)


def _sample(rows: Iterator[Row | BadRecord]) -> list[Row | BadRecord | Exception]:
    """A failure is held back, so that the records before it are still delivered."""
    sample: list[Row | BadRecord | Exception] = []
    size = 0
    try:
        for row in islice(rows, _SAMPLE_ROWS):
            sample.append(row)
            size += sum(map(sys.getsizeof, row if isinstance(row, BadRecord) else row[1].values()))
            if size > _SAMPLE_BYTES:
                break
    except (OSError, UnicodeError, SetphraseError) as error:
        sample.append(error)
    return sample


def _label(value: object) -> str | None:
    return None if value is None else str(value).strip() or None


def _document(row: Row, fields: tuple[str, ...], date_order: str | None, source: Source) -> Record:
    line, values = row
    # Records that came from several exports may differ in the case of their names.
    text, name, time, group = map(values.get, _spelled_as_in(tuple(values), fields))
    if not isinstance(text, str):
        problem = "is missing" if text is None else "is not a string"
        return BadRecord(source.name, line, f"{fields[0]!r} {problem}", str(values))
    if len(text) > MAX_DOCUMENT_SIZE:
        return BadRecord(
            source.name, line, f"is over the limit of {MAX_DOCUMENT_SIZE:,} characters"
        )
    try:
        moment = None if time is None else parse_time(time, date_order)
    except ValueError:
        return BadRecord(source.name, line, f"{str(time)[:60]!r} is not a date", str(values))
    except AmbiguousDateError as error:
        raise SetphraseError(
            f"{source.name}:{line}: the date {time!r} could begin with the day or the month. "
            "Pass --date-order dmy or --date-order mdy."
        ) from error
    return Document(
        _label(name) or f"{source.name}:{line}", text, moment, _label(group) or source.group
    )
