"""The lines of a source, or of one split of it."""

import io
from collections.abc import Iterator
from os.path import splitext

from setphrase.corpus.reading.decoding import (
    COMPRESSION_SUFFIXES,
    bounded_lines,
    open_bytes,
    open_text,
)
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source


def suffix_of(source: Source) -> str:
    """In lower case, and before any suffix of compression."""
    stem, suffix = splitext(source.name.lower())  # noqa: PTH122
    return splitext(stem)[1] if suffix in COMPRESSION_SUFFIXES else suffix  # noqa: PTH122


def split_content(source: Source) -> bytes:
    with open_bytes(source.file) as file:
        file.seek(source.split.start if source.split else 0)
        return file.read(source.size)


def lines_of(source: Source, options: ReadOptions, *, is_json: bool = False) -> Iterator[str]:
    if source.split:
        content = io.BytesIO(split_content(source))
        yield from bounded_lines(
            io.TextIOWrapper(content, source.split.encoding, "surrogateescape")
        )
        return
    with open_text(source.file, options.encoding, is_json=is_json) as stream:
        yield from bounded_lines(stream)


def first_line_of(source: Source) -> int:
    return source.split.first_line if source.split else 1
