"""Records with named fields, from JSON Lines, CSV or Parquet, as documents."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice

from setphrase.corpus.documents import BadRecord, Document, Record
from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source
from setphrase.corpus.reading.times import AmbiguousDateError, evident_order, parse_time

# A record's line (or row) and its fields.
Row = tuple[int, Mapping[str, object]]
# How many records show which fields a file has and how it writes dates.
_SAMPLE_ROWS = 10_000
_ROLES = ("text", "id", "time", "group")


def field_key(name: str) -> str:
    return name.strip().casefold()


def resolve_fields(names: Iterable[str], source: Source, options: ReadOptions) -> list[str]:
    """The file's own names for the text, id, time and group fields."""
    present = list(dict.fromkeys(names))
    by_key = {field_key(name): name for name in reversed(present)}
    asked = (options.text_field, options.id_field, options.time_field, options.group_field)
    resolved = []
    for role, wanted in zip(_ROLES, asked, strict=True):
        name = wanted or role
        if wanted and field_key(name) not in by_key:
            listed = ", ".join(repr(name[:40]) for name in present[:20]) or "none"
            raise SetphraseError(
                f"{source.name} has no field or column {wanted!r} (it has {listed}). "
                f"Name the right one with --{role}-field."
            )
        resolved.append(name if name in present else by_key.get(field_key(name), name))
    return resolved


def documents_from_rows(
    rows: Iterator[Row | BadRecord], source: Source, options: ReadOptions
) -> Iterator[Record]:
    sample = _sample(rows)
    good = [row[1] for row in sample if not isinstance(row, BadRecord | Exception)]
    fields = resolve_fields(chain.from_iterable(good), source, options) if good else list(_ROLES)
    order = options.date_order or evident_order(row.get(fields[2]) for row in good)
    for row in chain(sample, rows):
        if isinstance(row, Exception):
            raise row
        yield row if isinstance(row, BadRecord) else _document(row, fields, order, source)


def _sample(rows: Iterator[Row | BadRecord]) -> list[Row | BadRecord | Exception]:
    """A failure is held back, so that the records before it are still delivered."""
    sample: list[Row | BadRecord | Exception] = []
    try:
        sample.extend(islice(rows, _SAMPLE_ROWS))
    except (OSError, UnicodeError, SetphraseError) as error:
        sample.append(error)
    return sample


def _label(value: object) -> str | None:
    return None if value is None else str(value).strip() or None


def _document(row: Row, fields: list[str], date_order: str | None, source: Source) -> Record:
    line, values = row
    text, name, time, group = map(values.get, fields)
    if not isinstance(text, str):
        problem = "is missing" if text is None else "is not a string"
        return BadRecord(source.name, line, f"{fields[0]!r} {problem}", str(values))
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
