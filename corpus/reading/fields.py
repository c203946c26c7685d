"""Records with named fields, such as a table's rows, as documents."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import chain, islice

import orjson

from setphrase.core.errors import SetphraseError, UnreadableFileError
from setphrase.corpus.documents import MAX_DOCUMENT_SIZE, BadRecord, Document, Record
from setphrase.corpus.reading.decoding import READ_ERRORS
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source
from setphrase.corpus.reading.times import (
    AmbiguousDateError,
    evident_order,
    is_time_of_day,
    parse_time,
)

# A record's line (or row) and its fields.
Row = tuple[int, Mapping[str, object]]
# How many records show which fields a file has.
_SAMPLE_ROWS, _SAMPLE_BYTES = 10_000, 2**28
_ROLES = ("text", "id", "time", "group")


class MissingFieldError(SetphraseError):
    pass


def field_key(name: str) -> str:
    return name.strip().casefold()


@lru_cache(maxsize=256)
def _spelled_as_in(names: tuple[str, ...], fields: tuple[str, ...]) -> tuple[str, ...]:
    by_key = {field_key(name): name for name in reversed(names)}
    return tuple(f if f in names else by_key.get(field_key(f), f) for f in fields)


def _asked(options: ReadOptions) -> dict[str, str | None]:
    chosen = options.text_field, options.id_field, options.time_field, options.group_field
    return dict(zip(_ROLES, chosen, strict=True))


def resolve_fields(names: Iterable[str], source: Source, options: ReadOptions) -> tuple[str, ...]:
    """The file's own names for the text, id, time and group fields."""
    present, asked = tuple(dict.fromkeys(names)), _asked(options)
    resolved = _spelled_as_in(present, tuple(wanted or role for role, wanted in asked.items()))
    for (role, wanted), name in zip(asked.items(), resolved, strict=True):
        if wanted and name not in present:
            listed = ", ".join(repr(name[:40]) for name in present[:20]) or "none"
            raise MissingFieldError(
                f"{source.name} has no field or column {wanted!r} (it has {listed}). "
                f"Name the right one with --{role}-field."
            )
    return resolved


def documents_from_rows(
    rows_of: Callable[[Source, ReadOptions], Iterator[Row | BadRecord]],
    source: Source,
    options: ReadOptions,
) -> Iterator[Record]:
    """Which fields there are and how dates are written are facts of the whole file, not a split."""
    rows, whole = rows_of(source, options), source._replace(split=None)
    fields = tuple(wanted or role for role, wanted in _asked(options).items())
    held: list[Row | BadRecord | Exception] = []
    if not source.split:
        held = _until_fields_are_seen(rows, source, options)
    elif not source.split.start:
        _until_fields_are_seen(rows_of(whole, options), source, options)

    @cache
    def date_order() -> str | None:
        def times() -> Iterator[object]:
            with suppress(*READ_ERRORS, UnreadableFileError):
                good = (row for row in rows_of(whole, options) if not isinstance(row, BadRecord))
                for _, values in good:
                    _, _, time, _, others = _values(values, fields)
                    yield _with_date(time, others) if is_time_of_day(time) else time

        return options.date_order or evident_order(times())

    for row in chain(held, rows):
        if isinstance(row, Exception):
            raise row
        yield (
            row
            if isinstance(row, BadRecord)
            else _document(row, fields, date_order, source, bool(options.date_order))
        )


def _until_fields_are_seen(
    rows: Iterator[Row | BadRecord], source: Source, options: ReadOptions
) -> list[Row | BadRecord | Exception]:
    """The rows that it took. A failure is held back, so that those before it are still read."""
    taken: list[Row | BadRecord | Exception] = []
    names: dict[str, object] = {}
    wanted, size, is_read = {field_key(name) for name in _asked(options).values() if name}, 0, False
    try:
        for row in islice(rows, _SAMPLE_ROWS):
            taken.append(row)
            size += sum(map(sys.getsizeof, row if isinstance(row, BadRecord) else row[1].values()))
            if not isinstance(row, BadRecord):
                names, is_read = names | dict.fromkeys(own := flattened(row[1])), True
                wanted -= {*map(field_key, own)}
            if not wanted or size > _SAMPLE_BYTES:
                break
    except (*READ_ERRORS, SetphraseError) as error:
        taken.append(error)
    if is_read:
        resolve_fields(names, source, options)
    return taken


def flattened(row: Mapping[str, object]) -> Mapping[str, object]:
    """A nested field's name is its path, with dots."""
    while dict in map(type, row.values()):
        flat: dict[str, object] = {}
        for name, value in row.items():
            if type(value) is dict:
                flat.update({f"{name}.{inner}": item for inner, item in value.items()})
            else:
                flat[name] = value
        row = flat
    return row


def as_text(value: object) -> str:
    """As a user would write it in a condition."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float):
        return "" if value != value else str(value).removesuffix(".0")
    if isinstance(value, list | tuple | dict):
        if not isinstance(value, dict) and all(isinstance(v, str | int | float) for v in value):
            return ", ".join(map(as_text, value))
        with suppress(TypeError):
            return orjson.dumps(value, str).decode()
        return ""
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


@lru_cache(maxsize=256)
def _layout(
    names: tuple[str, ...], fields: tuple[str, ...]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names of the four usual fields, and of the others.

    Records that came from several exports may differ in the case of their names. A time or a group
    with a name of its own is also kept under that name.
    """
    roles = _spelled_as_in(names, fields)
    taken = {*roles[:2], *(name for name in roles[2:] if field_key(name) in _ROLES)}
    return roles, tuple(name for name in names if name not in taken and name.strip())


def role_fields(
    names: tuple[str, ...], options: ReadOptions
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return _layout(names, tuple(wanted or role for role, wanted in _asked(options).items()))


def _values(
    row: Mapping[str, object], fields: tuple[str, ...]
) -> tuple[object, object, object, object, dict[str, str] | None]:
    (text, name, time, group), others = _layout(tuple(row), fields)
    metadata = None
    if others:
        if (flat := flattened(row)) is not row:
            return _values(flat, fields)
        metadata = {key.strip(): own for key in others if (own := as_text(row[key]))} or None
    return row.get(text), row.get(name), row.get(time), row.get(group), metadata


def _with_date(time_of_day: object, others: Mapping[str, str] | None) -> str | None:
    dates = (value for name, value in (others or {}).items() if field_key(name) == "date")
    if not (date := next(dates, "").removesuffix(" 00:00:00")) or ":" in date or date.isdigit():
        return date or None
    return f"{date} {str(time_of_day).strip()}"


def _label(value: object) -> str | None:
    return None if value is None else str(value).strip() or None


def _document(
    row: Row,
    fields: tuple[str, ...],
    date_order: Callable[[], str | None],
    source: Source,
    is_stated: bool,
) -> Record:
    line, values = row
    text, name, time, group, others = _values(values, fields)
    if not isinstance(text, str):
        problem = "is missing" if text is None else "is not a string"
        return BadRecord(source.name, line, f"{fields[0]!r} {problem}", str(values))
    if len(text) > MAX_DOCUMENT_SIZE:
        return BadRecord(
            source.name, line, f"is over the limit of {MAX_DOCUMENT_SIZE:,} characters"
        )
    if time is not None and is_time_of_day(time):
        others = {**(others or {}), "time_of_day": str(time).strip()}
        time = _with_date(time, others)
    try:
        moment = None if time is None else parse_time(time, date_order, is_stated=is_stated)
    except ValueError:
        return BadRecord(source.name, line, f"{str(time)[:60]!r} is not a date", str(values))
    except AmbiguousDateError as error:
        raise SetphraseError(
            f"{source.name}:{line}: the date {time!r} {error}. "
            "Pass --date-order dmy or --date-order mdy."
        ) from error
    own_id, own_group = _label(name) or f"{source.name}:{line}", _label(group) or source.group
    return Document(own_id, text, moment, own_group, None, others)


def with_fields(document: Document, fields: Mapping[str, str], options: ReadOptions) -> Document:
    """Those of a header or a side table, which may also give its id, time and group."""
    own = {name: " ".join(value.split()) for name, value in fields.items() if value.strip()}
    keyed, time = {field_key(name): value for name, value in own.items()}, None
    order = partial(getattr, options, "date_order") if options.date_order else None
    for name in [options.time_field] if options.time_field else ["time", "date", "year"]:
        # Such dates are often vague. They stay among the fields.
        with suppress(ValueError, AmbiguousDateError):
            time = time or parse_time(keyed.get(field_key(name)), order)
    others = {name: value for name, value in own.items() if field_key(name) not in _ROLES}
    return document._replace(
        id=keyed.get(field_key(options.id_field or "id"), document.id),
        time=time or document.time,
        group=keyed.get(field_key(options.group_field or "group"), document.group),
        metadata={**(document.metadata or {}), **others} or None,
    )
