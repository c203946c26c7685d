"""JSON Lines, and files that are one JSON array or object."""

import re
from collections.abc import Iterator
from contextlib import suppress

import orjson

from setphrase.core.errors import UnreadableFileError
from setphrase.corpus.documents import MAX_DOCUMENT_SIZE, BadRecord
from setphrase.corpus.reading.decoding import (
    BYTE_ORDER_MARK,
    READ_ERRORS,
    UNDECODED_REASON,
    has_undecoded_bytes,
    open_text,
)
from setphrase.corpus.reading.fields import Row, field_key, flattened
from setphrase.corpus.reading.lines import first_line_of, lines_of, suffix_of
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source

_OPENS_ONE_VALUE = re.compile(r"\s*(?:\[\s*[{\n]|\{ *\n)")


def _json_row(source: Source, line: int, value: object) -> Row | BadRecord:
    if isinstance(value, dict):
        return line, value
    return BadRecord(source.name, line, "is not a JSON object", orjson.dumps(value).decode())


def json_beginning(source: Source, encoding: str | None) -> str:
    with suppress(*READ_ERRORS), open_text(source.file, encoding, is_json=True) as stream:
        return stream.read(1000).lstrip(f"{BYTE_ORDER_MARK} \t\n")
    return ""


def may_be_one_value(source: Source, options: ReadOptions) -> bool:
    if suffix_of(source) == ".json":
        return True
    return json_beginning(source, options.encoding).startswith(("[", "{\n"))


def _one_value(source: Source, options: ReadOptions) -> list[object] | None:
    """The records in an array or an object. None if the file turns out to be JSON Lines."""
    with open_text(source.file, options.encoding, is_json=True) as stream:
        content = stream.read(MAX_DOCUMENT_SIZE).removeprefix(BYTE_ORDER_MARK)
    try:
        whole = orjson.loads(content)
    except orjson.JSONDecodeError as error:
        if not _OPENS_ONE_VALUE.match(content):
            return None
        raise UnreadableFileError(
            f"is over the limit of {MAX_DOCUMENT_SIZE:,} characters for one value; use JSON Lines"
            if len(content) >= MAX_DOCUMENT_SIZE - 1
            else f"is not valid JSON at line {error.lineno}: {error.msg}"
        ) from error
    items = whole if isinstance(whole, list) else [whole]
    return _records_in(items, field_key(options.text_field)) or items


def _records_in(items: list[object], text_field: str) -> list[object]:
    """The outermost objects that have the text field, under whatever keys they stand."""
    if any(isinstance(item, dict) and text_field in item for item in items):
        return items
    level = [("", item) for item in items]
    while level:
        # The field's name may begin with the keys above it.
        paths = {
            path
            for path, item in level
            if isinstance(item, dict)
            for name in map(field_key, flattened(item) if "." in text_field else item)
            if text_field in (name, f"{path}.{name}"[1:])
        }
        if paths:
            return [
                {path[1:]: item} if text_field.startswith(f"{path[1:]}.") and path else item
                for path, item in level
                if path in paths
            ]
        level = [
            (f"{path}.{field_key(name)}", inner)
            for path, item in level
            if isinstance(item, dict)
            for name, value in item.items()
            if isinstance(value, list | dict)
            for inner in (value if isinstance(value, list) else [value])
        ]
    return []


def json_rows(source: Source, options: ReadOptions) -> Iterator[Row | BadRecord]:
    may_be_one = not source.split and may_be_one_value(source, options)
    if may_be_one and (values := _one_value(source, options)) is not None:
        yield from (_json_row(source, number, value) for number, value in enumerate(values, 1))
        return
    for number, line in enumerate(lines_of(source, options, is_json=True), first_line_of(source)):
        if line.strip():
            yield json_line(source, number, line)


def json_line(source: Source, number: int, line: str) -> Row | BadRecord:
    try:
        return _json_row(source, number, orjson.loads(line))
    except orjson.JSONDecodeError as error:
        reason = (
            UNDECODED_REASON if has_undecoded_bytes(line) else f"is not valid JSON: {error.msg}"
        )
        return BadRecord(source.name, number, reason, line)
