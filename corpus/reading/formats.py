"""Reads a source of any format as a stream of documents and bad records."""

import codecs
import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import PurePath

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from setphrase.corpus.conll import ConllSentence, parse_conll
from setphrase.corpus.documents import MAX_DOCUMENT_SIZE, BadRecord, Document, Record
from setphrase.corpus.reading.decoding import (
    COMPRESSION_SUFFIXES,
    UNDECODED_REASON,
    UnreadableFileError,
    bounded_lines,
    encoding_of,
    has_undecoded_bytes,
    open_bytes,
    open_text,
    read_text,
)
from setphrase.corpus.reading.delimited import read_delimited
from setphrase.corpus.reading.fields import Row, documents_from_rows, resolve_fields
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
_BYTEWISE = ("ascii", "utf-8", "utf-8-sig", "cp1252", "iso8859-1")


def read_source(source: Source, options: ReadOptions) -> Iterator[Record]:
    """A file that breaks off or isn't text ends with a bad record that has no line."""
    try:
        yield from _READERS[options.input_format or _format_of(source)](source, options)
    except (OSError, UnicodeError, UnreadableFileError, pa.ArrowInvalid) as error:
        reason = getattr(error, "strerror", None) or str(error)
        is_ours = isinstance(error, UnreadableFileError)
        yield BadRecord(source.name, None, reason if is_ours else f"can't be read: {reason}")


def _suffix(source: Source) -> str:
    name = PurePath(source.name.lower())
    return (name.with_suffix("") if name.suffix in COMPRESSION_SUFFIXES else name).suffix


def _format_of(source: Source) -> str:
    if not source.is_piped:
        return _FORMAT_BY_SUFFIX.get(_suffix(source), "text")
    with suppress(UnicodeError), open_text(source.path, None, is_json=True) as stream:
        if stream.read(1000).lstrip().startswith("{"):
            return "jsonl"
    return "text"


def splits_of(source: Source, options: ReadOptions, size: int) -> list[Source]:
    """Parts of about this many bytes, if the file has a record a line and is not compressed."""
    form = options.input_format or _format_of(source)
    has_lines = options.lines if form == "text" else form == "jsonl" and _suffix(source) != ".json"
    if (
        source.size < 2 * size
        or not has_lines
        or source.path.suffix.lower() in COMPRESSION_SUFFIXES
    ):
        return [source]
    splits, start, line = [], 0, 1
    # Reading it whole will say what is wrong.
    with suppress(OSError, UnreadableFileError), open_bytes(source.path) as stream:
        encoding = options.encoding or encoding_of(source.path, is_json=form == "jsonl")
        while codecs.lookup(encoding).name in _BYTEWISE and (block := stream.read(size)):
            block += stream.readline(MAX_DOCUMENT_SIZE)
            splits.append(source._replace(size=len(block), split=Split(start, line, encoding)))
            start, line = start + len(block), line + block.count(b"\n")
            line += block.count(b"\r") - block.count(b"\r\n") if b"\r" in block else 0
            if start < source.size and not block.endswith(b"\n"):
                break
    return splits if start == source.size else [source]


def _lines(source: Source, options: ReadOptions, *, is_json: bool = False) -> Iterator[str]:
    if source.split:
        with open_bytes(source.path) as file:
            file.seek(source.split.start)
            content = io.BytesIO(file.read(source.size))
        yield from bounded_lines(
            io.TextIOWrapper(content, source.split.encoding, "surrogateescape")
        )
        return
    with open_text(source.path, options.encoding, is_json=is_json) as stream:
        yield from bounded_lines(stream)


def _first_line(source: Source) -> int:
    return source.split.first_line if source.split else 1


def _plain_text(source: Source, options: ReadOptions) -> Iterator[Record]:
    if not options.lines:
        text = read_text(source.path, options.encoding)
        if has_undecoded_bytes(text):
            raise UnreadableFileError(UNDECODED_REASON)
        yield Document(source.name, text, None, source.group)
        return
    for number, line in enumerate(_lines(source, options), _first_line(source)):
        if has_undecoded_bytes(line):
            yield BadRecord(source.name, number, UNDECODED_REASON, line)
        elif line and not line.isspace():
            yield Document(f"{source.name}:{number}", line.rstrip("\n"), None, source.group)


def _json_row(source: Source, line: int, value: object) -> Row | BadRecord:
    if isinstance(value, dict):
        return line, value
    return BadRecord(source.name, line, "is not a JSON object", orjson.dumps(value).decode())


def _json_rows(source: Source, options: ReadOptions) -> Iterator[Row | BadRecord]:
    if _suffix(source) == ".json":
        with open_text(source.path, options.encoding, is_json=True) as stream:
            content = stream.read(MAX_DOCUMENT_SIZE)
        # One array or object, unless it turns out to be JSON Lines under this name.
        with suppress(orjson.JSONDecodeError):
            whole = orjson.loads(content)
            for number, value in enumerate(whole if isinstance(whole, list) else [whole], 1):
                yield _json_row(source, number, value)
            return
    for number, line in enumerate(_lines(source, options, is_json=True), _first_line(source)):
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


def _parquet_rows(source: Source, options: ReadOptions) -> Iterator[Row]:
    with open_bytes(source.path) as stream:
        file = pq.ParquetFile(stream if stream.seekable() else pa.BufferReader(stream.read()))
        names = file.schema_arrow.names
        columns = list({*resolve_fields(names, source, options)} & {*names})
        number = 1
        for batch in file.iter_batches(1024, columns=columns):
            yield from enumerate(batch.to_pylist(), number)
            number += len(batch)


def _conll(source: Source, options: ReadOptions) -> Iterator[Record]:
    """`# newdoc` begins a document. Before the first of those, each sentence is one."""
    sentences: list[ConllSentence] = []
    name, in_document = "", False

    def finished() -> Iterator[Document]:
        if sentences:
            text = "\n".join(sentence.text_and_starts()[0] for sentence in sentences)
            yield Document(name, text, None, source.group, "".join(map(str, sentences)))
            sentences.clear()

    for sentence in parse_conll(_lines(source, options)):
        document_id = sentence.comment("newdoc id") or sentence.comment("newdoc")
        if document_id is not None or not in_document:
            yield from finished()
            in_document = document_id is not None
            own_id = document_id if in_document else sentence.comment("sent_id")
            name = own_id or f"{source.name}:{sentence.line}"
        content = str(sentence)
        if has_undecoded_bytes(content):
            yield BadRecord(source.name, sentence.line, UNDECODED_REASON, content)
        elif (line := sentence.first_bad_line()) or not sentence.words:
            reason = "a word line needs an ID and a FORM, with a tab between them"
            yield BadRecord(source.name, line or sentence.line, reason, content)
        else:
            sentences.append(sentence)
    yield from finished()


Reader = Callable[[Source, ReadOptions], Iterator[Record]]


def _with_fields(rows: Callable[[Source, ReadOptions], Iterator[Row | BadRecord]]) -> Reader:
    return lambda source, options: documents_from_rows(rows(source, options), source, options)


def _delimited(separator: str) -> Reader:
    return _with_fields(
        lambda source, options: read_delimited(_lines(source, options), separator, source, options)
    )


_READERS: dict[str, Reader] = {
    "text": _plain_text,
    "jsonl": _with_fields(_json_rows),
    "csv": _delimited(","),
    "tsv": _delimited("\t"),
    "parquet": _with_fields(_parquet_rows),
    "conllu": _conll,
}
