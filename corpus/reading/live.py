"""Reads a pipe a line at a time, without waiting for more than has arrived."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path

from setphrase.corpus.documents import MAX_DOCUMENT_SIZE, BadRecord, Document, Record
from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.reading.decoding import UNDECODED_REASON, has_undecoded_bytes
from setphrase.corpus.reading.fields import documents_from_rows
from setphrase.corpus.reading.formats import json_line
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source

_STDIN = Source(Path(), "stdin", "pipe:", 0)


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
    if has_undecoded_bytes(line):
        return BadRecord(_STDIN.name, number, UNDECODED_REASON, line)
    if (options.input_format or ("jsonl" if line.startswith("{") else "text")) == "text":
        return Document(f"{_STDIN.name}:{number}", line.removesuffix("\r"))
    try:
        return next(documents_from_rows(iter([json_line(_STDIN, number, line)]), _STDIN, options))
    except SetphraseError as error:
        return BadRecord(_STDIN.name, number, str(error).removeprefix("stdin "), line)
