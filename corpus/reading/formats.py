"""Reads a source of any format as a stream of documents and bad records."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq

from setphrase.core.errors import UnreadableFileError
from setphrase.corpus.documents import MAX_DOCUMENT_SIZE, BadRecord, Document, Record
from setphrase.corpus.reading.conll_documents import read_conll
from setphrase.corpus.reading.decoding import (
    COMPRESSION_SUFFIXES,
    READ_ERRORS,
    UNDECODED_REASON,
    encoding_of,
    has_undecoded_bytes,
    open_bytes,
    read_bytes,
    read_text,
)
from setphrase.corpus.reading.delimited import read_delimited
from setphrase.corpus.reading.fields import Row, documents_from_rows, resolve_fields
from setphrase.corpus.reading.json_records import json_beginning, json_rows, may_be_one_value
from setphrase.corpus.reading.lines import first_line_of, lines_of, suffix_of
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source, Split

_FORMAT_BY_SUFFIX = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".conllu", ".conllup", ".conllulex", ".cupt"), "conllu"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    ".csv": "csv",
}
# Encodings in which a line feed is always the one byte.
_BYTEWISE = ("ascii", "utf-8", "cp125", "iso8859", "mac-roman")


def read_source(source: Source, options: ReadOptions) -> Iterator[Record]:
    """A file that breaks off or isn't text ends with a bad record that has no line."""
    try:
        yield from _READERS[options.input_format or _format_of(source)](source, options)
    except (*READ_ERRORS, UnreadableFileError, pa.ArrowInvalid) as error:
        reason = getattr(error, "strerror", None) or str(error)
        is_ours = isinstance(error, UnreadableFileError)
        yield BadRecord(source.name, None, reason if is_ours else f"can't be read: {reason}")


def _format_of(source: Source) -> str:
    if not source.is_piped or source.path.suffix:
        return _FORMAT_BY_SUFFIX.get(suffix_of(source), "text")
    return "jsonl" if json_beginning(source, None).startswith("{") else "text"


def splits_of(source: Source, options: ReadOptions, size: int) -> list[Source]:
    """Parts of about this many bytes, if the file has a record a line and is not compressed."""
    form = options.input_format or _format_of(source)
    if (
        source.size < 2 * size
        or source.path.suffix.lower() in COMPRESSION_SUFFIXES
        or not (options.lines if form == "text" else form == "jsonl")
        or (form == "jsonl" and may_be_one_value(source, options))
    ):
        return [source]
    splits, start, line = [], 0, 1
    # Reading it whole will say what is wrong.
    with suppress(OSError, UnreadableFileError), open_bytes(source.path) as stream:
        encoding = options.encoding or encoding_of(source.path, is_json=form == "jsonl")
        while codecs.lookup(encoding).name.startswith(_BYTEWISE) and (block := stream.read(size)):
            block += stream.readline(MAX_DOCUMENT_SIZE)
            splits.append(source._replace(size=len(block), split=Split(start, line, encoding)))
            start, line = start + len(block), line + block.count(b"\n")
            line += block.count(b"\r") - block.count(b"\r\n") if b"\r" in block else 0
            if start < source.size and not block.endswith(b"\n"):
                break
    return splits if start == source.size else [source]


def _plain_text(source: Source, options: ReadOptions) -> Iterator[Record]:
    if not options.lines:
        text = read_text(
            source.path, options.encoding, "; if it has a document a line, pass --lines"
        )
        if has_undecoded_bytes(text):
            raise UnreadableFileError(UNDECODED_REASON)
        yield Document(source.name, text, None, source.group)
        return
    for number, line in enumerate(lines_of(source, options), first_line_of(source)):
        if has_undecoded_bytes(line):
            yield BadRecord(source.name, number, UNDECODED_REASON, line)
        elif line and not line.isspace():
            yield Document(f"{source.name}:{number}", line.rstrip("\n"), None, source.group)


def _in_microseconds(field: pa.Field) -> pa.Field:
    """pandas writes nanoseconds, which Python's times can't hold."""
    is_time = pa.types.is_timestamp(field.type)
    return field.with_type(pa.timestamp("us", field.type.tz)) if is_time else field


def _is_readable(field: pa.Field) -> bool:
    """Pictures and vectors are no metadata."""
    kind = str(_in_microseconds(field).type)
    return not re.search(r"binary|\[ns|list<\w+: (?:halffloat|float|double)", kind)


def _parquet_rows(source: Source, options: ReadOptions) -> Iterator[Row]:
    with open_bytes(source.path) as stream:
        is_packed = source.path.suffix.lower() in COMPRESSION_SUFFIXES
        file = pq.ParquetFile(pa.BufferReader(read_bytes(source.path)) if is_packed else stream)
        columns = [field.name for field in file.schema_arrow if _is_readable(field)]
        if not file.metadata.num_rows:
            resolve_fields(columns, source, options)
        number = 1
        for batch in file.iter_batches(1024, columns=columns):
            schema = pa.schema(map(_in_microseconds, batch.schema))
            yield from enumerate(batch.cast(schema, safe=False).to_pylist(), number)
            number += len(batch)


Reader = Callable[[Source, ReadOptions], Iterator[Record]]


def _with_fields(rows: Callable[[Source, ReadOptions], Iterator[Row | BadRecord]]) -> Reader:
    return lambda source, options: documents_from_rows(rows, source, options)


def _delimited(separator: str) -> Reader:
    return _with_fields(
        lambda source, options: read_delimited(
            lines_of(source, options), separator, source, options
        )
    )


_READERS: dict[str, Reader] = {
    "text": _plain_text,
    "jsonl": _with_fields(json_rows),
    "csv": _delimited(","),
    "tsv": _delimited("\t"),
    "parquet": _with_fields(_parquet_rows),
    "conllu": read_conll,
}
