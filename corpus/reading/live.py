"""Reads text as it arrives: the lines of a pipe, and messages."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path

from setphrase.core.errors import SetphraseError
from setphrase.corpus.documents import MAX_DOCUMENT_SIZE, BadRecord, Document, Record
from setphrase.corpus.reading.decoding import has_undecoded_bytes
from setphrase.corpus.reading.fields import documents_from_rows
from setphrase.corpus.reading.json_records import json_line
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source

_NOWHERE = Path()


def read_live(pipe: io.BufferedIOBase, options: ReadOptions) -> Iterator[list[Record]]:
    """A record for each line. One that starts with `{` is JSON, unless a format is given."""
    decoder = codecs.getincrementaldecoder(options.encoding or "utf-8-sig")("surrogateescape")
    unfinished: list[str] = []
    size = done = 0
    while block := pipe.read1(2**20):
        *lines, rest = decoder.decode(block).split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished, size = [], 0
            yield [_record(line, done + at, options) for at, line in enumerate(lines, 1)]
            done += len(lines)
        unfinished.append(rest)
        size += len(rest)
        if size > MAX_DOCUMENT_SIZE:
            raise SetphraseError(f"stdin:{done + 1} is over {MAX_DOCUMENT_SIZE:,} characters long.")
    if last := "".join(unfinished) + decoder.decode(b"", final=True):
        yield [_record(last, done + 1, options)]


def _record(line: str, number: int, options: ReadOptions) -> Record:
    return message_record(line.removesuffix("\r"), "stdin", number, options)


def message_record(text: str, origin: str, number: int, options: ReadOptions) -> Record:
    """Plain text, or JSON if it starts with `{`. Its id is `origin:number` unless it has one."""
    if has_undecoded_bytes(text):
        return BadRecord(origin, number, f"is not valid {options.encoding or 'UTF-8'}", text)
    if (options.input_format or ("jsonl" if text.lstrip()[:1] == "{" else "text")) == "text":
        return Document(f"{origin}:{number}", text)
    source = Source(_NOWHERE, origin, "pipe:", 0)
    rows = [json_line(source, number, text)]
    try:
        return next(documents_from_rows(lambda *_: iter(rows), source, options))
    except SetphraseError as error:
        reason = str(error).removeprefix(origin).removeprefix(f":{number}:").strip()
        return BadRecord(origin, number, reason, text)
