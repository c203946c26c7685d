"""Reads a source of any format as a stream of documents and bad records."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from setphrase.core.errors import SetphraseError, UnreadableFileError
from setphrase.core.paths import locate
from setphrase.corpus.documents import MAX_DOCUMENT_SIZE, BadRecord, Document, Record
from setphrase.corpus.reading.archives import (
    MAX_DEPTH,
    Budget,
    TooLargeError,
    format_of_zip,
    members_of,
)
from setphrase.corpus.reading.conll_documents import read_conll
from setphrase.corpus.reading.decoding import (
    COMPRESSION_SUFFIXES,
    UNDECODED_REASON,
    encoding_of,
    has_undecoded_bytes,
    open_bytes,
    read_bytes,
    read_head,
    read_text,
)
from setphrase.corpus.reading.delimited import read_delimited
from setphrase.corpus.reading.fields import (
    MissingFieldError,
    Row,
    documents_from_rows,
    resolve_fields,
)
from setphrase.corpus.reading.json_records import json_beginning, json_rows, may_be_one_value
from setphrase.corpus.reading.lines import first_line_of, lines_of, suffix_of
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.side_table import WORKBOOKS, with_side_table
from setphrase.corpus.reading.sniffing import HEAD_SIZE, is_plain_prose, markup_in, sniff, unread
from setphrase.corpus.reading.sources import Source, Split

_SUFFIXES = {
    "jsonl": ".jsonl .ndjson .json",
    "conllu": ".conllu .conllup .conllulex .cupt",
    "parquet": ".parquet .pq",
    "csv": ".csv",
    "tsv": ".tsv .tab",
    "excel": " ".join(WORKBOOKS),
    "vertical": ".vrt .vert",
    "xml": ".xml .tei .sgm .sgml",
    "chat": ".cha",
    "subtitles": ".srt .vtt",
    "html": ".html .htm .xhtml",
    "markdown": ".md .markdown",
    "tar": ".tar .tgz .tbz2 .txz",
    "pdf": ".pdf",
    "code": ".css .js .dtd .rnc .rng .xsd .xsl .xslt",
}
_FORMAT_BY_SUFFIX = {suffix: form for form, own in _SUFFIXES.items() for suffix in own.split()}
# Each is imported when a file needs it.
_MODULES = {
    "xml": "xml_documents",
    "pdf": "pdf",
    **dict.fromkeys(("tagged", "vertical", "trees"), "tagged"),
    **dict.fromkeys(("chat", "subtitles"), "transcripts"),
    **dict.fromkeys(("html", "markdown", "epub"), "pages"),
    **dict.fromkeys(("docx", "odt", "rtf"), "office"),
}
# Encodings in which a line feed is always the one byte.
_BYTEWISE = ("ascii", "utf-8", "cp125", "iso8859", "mac-roman")
# Of a file's first documents, and of their characters.
CHECKED_DOCUMENTS, CHECKED_SIZE = 50, 3000


def read_source(
    source: Source, options: ReadOptions, budget: Budget | None = None, depth: int = 0
) -> Iterator[Record]:
    """A file that breaks off or isn't text ends with a bad record that has no line.

    budget, depth: of the archives that it is in.
    """
    if options.metadata and not depth and source.path == locate(options.metadata).resolve():
        return
    form = None
    try:
        if (form := format_of(source, options, depth)) in ("zip", "tar"):
            if depth >= MAX_DEPTH:
                raise UnreadableFileError(f"is in over the limit of {MAX_DEPTH} nested archives")
            for member in members_of(source, form, budget := budget or Budget(source.size)):
                yield from read_source(member, options, budget, depth + 1)
            return
        records = _reader_for(form)(source, options)
        if options.metadata:
            records = with_side_table(records, source, options)
        if form not in _MODULES and form != "conllu" and not options.input_format:
            yield from _checked_for_markup(records, source)
        yield from records
    except Exception as error:
        is_refused = isinstance(error, UnreadableFileError) or (
            isinstance(error, MissingFieldError) and source.is_found
        )
        # Libraries fail on a damaged file in any way at all, and it must not end the scan.
        if (isinstance(error, SetphraseError) and not is_refused) or (
            isinstance(error, TooLargeError) and depth and form in ("zip", "tar")
        ):
            raise
        reason = str(getattr(error, "strerror", None) or error).removeprefix(f"{source.name} ")
        reason = reason if is_refused else f"can't be read: {reason or type(error).__name__}"
        yield BadRecord(source.name, 0 if depth else None, reason)


def small_prose(source: Source, options: ReadOptions) -> Document | None:
    """A short cut past `read_source`, for a corpus of many tiny files."""
    if options.lines or options.input_format or options.encoding or options.metadata:
        return None
    content = source.held and source.name.endswith(".txt") and source.held.content
    if isinstance(content, bytes) and is_plain_prose(content):
        return Document(source.name, content.decode(), None, source.group)
    return None


def format_of(source: Source, options: ReadOptions, depth: int = 0) -> str:
    """A format that was asked for is that of an archive's members."""
    asked, by_name = options.input_format, _FORMAT_BY_SUFFIX.get(suffix := suffix_of(source))
    if asked in ("zip", "tar") and depth:
        asked = None
    if asked and (asked in ("zip", "tar") or not (by_name == "tar" or suffix == ".zip")):
        return asked
    if by_name == "code":
        raise unread("a script, a style sheet or a schema")
    if by_name and by_name != "xml":
        return "text" if by_name == "markdown" and options.lines else by_name
    form = sniff(read_head(source.file, HEAD_SIZE))
    if form == "zip":
        return format_of_zip(source)
    if form == "text" and source.is_piped and json_beginning(source, None).startswith("{"):
        return "jsonl"
    if by_name:
        return form if form in ("html", "vertical", "tagged") else by_name
    return "text" if options.lines and form in ("html", "xml") else form


def _reader_for(form: str) -> "Reader":
    if form == "excel":
        from setphrase.corpus.reading.sheets import sheet_rows

        return _with_fields(sheet_rows)
    if form not in _MODULES:
        return _READERS[form]
    reader: Reader = getattr(import_module(f"{__package__}.{_MODULES[form]}"), f"read_{form}")
    return reader


def _checked_for_markup(records: Iterator[Record], source: Source) -> Iterator[Record]:
    """The first few of them."""
    for record in () if source.split and source.split.start else islice(records, CHECKED_DOCUMENTS):
        yield record
        if isinstance(record, Document) and (found := markup_in(record.text[:CHECKED_SIZE])):
            reason = f"its text has {found}, which are counted as words"
            yield BadRecord(source.name, 0, reason, is_warning=True)
            return


def splits_of(source: Source, options: ReadOptions, size: int) -> list[Source]:
    """Parts of about this many bytes, if the file has a record a line and is not compressed."""
    form = None
    if source.size >= 2 * size:
        with suppress(Exception):
            form = format_of(source, options)
    if (
        source.file.suffix.lower() in COMPRESSION_SUFFIXES
        or not (options.lines if form == "text" else form == "jsonl")
        or (form == "jsonl" and may_be_one_value(source, options))
    ):
        return [source]
    splits, start, line = [], 0, 1
    # Reading it whole will say what is wrong.
    with suppress(OSError, UnreadableFileError), open_bytes(source.file) as stream:
        encoding = options.encoding or encoding_of(source.file, is_json=form == "jsonl")
        while codecs.lookup(encoding).name.startswith(_BYTEWISE) and (block := stream.read(size)):
            block += stream.readline(MAX_DOCUMENT_SIZE)
            splits.append(source._replace(size=len(block), split=Split(start, line, encoding)))
            feeds = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            start, line = start + len(block), line + feeds
            line += block.count(b"\r") - block.count(b"\r\n") if b"\r" in block else 0
            if start < source.size and not block.endswith(b"\n"):
                break
    return splits if start == source.size else [source]


def _plain_text(source: Source, options: ReadOptions) -> Iterator[Record]:
    if not options.lines:
        text = read_text(
            source.file, options.encoding, "; if it has a document a line, pass --lines"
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
    with open_bytes(source.file) as stream:
        is_packed = source.file.suffix.lower() in COMPRESSION_SUFFIXES
        file = pq.ParquetFile(pa.BufferReader(read_bytes(source.file)) if is_packed else stream)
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
