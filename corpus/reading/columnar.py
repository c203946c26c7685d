"""Reads a split of lines or JSON Lines straight into Arrow's columns, without the GIL.

It gives what `read_source` would, or else nothing: any doubt is left to that.
"""

import codecs
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.corpus.reading.decoding import BYTE_ORDER_MARK
from setphrase.corpus.reading.fields import field_key, role_fields
from setphrase.corpus.reading.formats import CHECKED_DOCUMENTS, CHECKED_SIZE
from setphrase.corpus.reading.lines import split_content
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sniffing import markup_in
from setphrase.corpus.reading.sources import Source
from setphrase.corpus.reading.times import plain_times
from setphrase.corpus.store.schemas import SCHEMAS

_SCHEMA = SCHEMAS["documents"]
_TYPES = {str: pa.large_string(), int: pa.int64()}


def read_columns(source: Source, form: str, options: ReadOptions) -> pa.Table | None:
    split = source.split
    if not split or options.metadata or codecs.lookup(split.encoding).name != "utf-8":
        return None
    try:
        content = split_content(source)
        whole = pa.array([content], pa.large_binary()).cast(pa.large_string())
        if b"\r" in content or BYTE_ORDER_MARK.encode() in content:
            return None
        lines = pc.split_pattern(whole, "\n").flatten()
        is_blank = pc.or_(pc.equal(pc.binary_length(lines), 0), pc.utf8_is_space(lines))
        kept = np.flatnonzero(~is_blank.to_numpy(zero_copy_only=False))
        numbers = pa.array(kept + split.first_line).cast(pa.string())
        usual = {
            "id": pc.binary_join_element_wise(source.name, numbers, ":"),
            "group": pa.repeat(pa.scalar(source.group, pa.string()), len(kept)),
        }
        if form == "text":
            columns = usual | {"text": lines.take(kept)}
        else:
            columns = _json_columns(content, lines[kept[0]].as_py(), usual, options)
        table = pa.table(
            [columns.get(f.name, pa.nulls(len(kept), f.type)) for f in _SCHEMA], schema=_SCHEMA
        )
    except (OSError, ValueError, LookupError, TypeError, pa.ArrowException):
        return None
    first = table["text"][: 0 if split.start else CHECKED_DOCUMENTS].to_pylist()
    return None if any(markup_in(text[:CHECKED_SIZE]) for text in first) else table


def _json_columns(
    content: bytes, first_line: str, usual: dict[str, Any], options: ReadOptions
) -> dict[str, Any]:
    """Every record has the first one's fields, which are strings or whole numbers."""
    from pyarrow import json

    first = dict(orjson.loads(first_line))
    schema = pa.schema({name: _TYPES[type(value)] for name, value in first.items()})
    table = json.read_json(
        pa.BufferReader(content),
        json.ReadOptions(use_threads=False, block_size=len(content) + 1),
        json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
    ).combine_chunks()
    (text, name, time, group), others = role_fields(tuple(first), options)
    asked = filter(None, (options.id_field, options.time_field, options.group_field))
    if type(first[text]) is not str or not {*map(field_key, asked)} <= {*map(field_key, first)}:
        raise LookupError
    if any(column.null_count for column in table.columns) or len(table) != len(usual["id"]):
        raise ValueError

    def stripped(field: str) -> pa.StringArray:
        values = pc.utf8_trim_whitespace(table[field].chunk(0).cast(pa.string()))
        if not pc.min(pc.binary_length(values)).as_py():
            raise ValueError
        return values

    columns = usual | {"text": table[text].chunk(0)}
    columns |= {
        role: stripped(own) for role, own in (("id", name), ("group", group)) if own in first
    }
    if time in first:
        columns["time"] = plain_times(table[time].chunk(0))
    if others:
        rows, fields = np.divmod(np.arange(len(table) * len(others)), len(others))
        values = pa.concat_arrays(list(map(stripped, others))).take(fields * len(table) + rows)
        keys = pa.array([other.strip() for other in others]).take(fields)
        if len(keys[: len(others)].unique()) < len(others):
            raise ValueError
        offsets = np.arange(len(table) + 1, dtype=np.int32) * len(others)
        columns["metadata"] = pa.MapArray.from_arrays(offsets, keys, values)
    return columns
