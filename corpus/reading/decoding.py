"""Files as text."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TextIO, cast

import pyarrow as pa
from charset_normalizer import from_bytes

from setphrase.corpus.documents import MAX_DOCUMENT_SIZE
from setphrase.corpus.errors import SetphraseError

COMPRESSION_SUFFIXES = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd", ".bz2": "bz2"}
# Among all code pages, a short text with one accent is often taken for the wrong one.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_SAMPLE_SIZE = 16 * 2**20
_UNDECODED = re.compile("[\udc80-\udcff]")
UNDECODED_REASON = "has bytes that don't fit the file's encoding; name it with --encoding"


class UnreadableFileError(SetphraseError):
    """The rest of a file can't be read. What came before it stands."""


def open_bytes(path: Path) -> BinaryIO:
    compression = COMPRESSION_SUFFIXES.get(path.suffix.lower())
    if compression is None:
        return path.open("rb")
    return cast(BinaryIO, io.BufferedReader(pa.CompressedInputStream(path.open("rb"), compression)))


def _encoding_of(sample: bytes) -> str:
    match = from_bytes(
        sample, cp_isolation=_ENCODINGS, preemptive_behaviour=False, threshold=float("inf")
    ).best()
    if match is None or "\0" in str(match):
        raise UnreadableFileError(
            "is not text in UTF-8, UTF-16 or Windows-1252; if it is text, pass --encoding"
        )
    return match.encoding


def text_codec(encoding: str) -> str:
    """UTF-8 may begin with a byte order mark, which is not text."""
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


def read_text(path: Path, encoding: str | None) -> str:
    """The whole file. Line ends stay as they are, so offsets count them."""
    with open_bytes(path) as stream:
        content = stream.read(2**16)
        if len(content) == 2**16:
            content += stream.read(MAX_DOCUMENT_SIZE)
    if len(content) > MAX_DOCUMENT_SIZE:
        raise UnreadableFileError(
            f"is over the {MAX_DOCUMENT_SIZE >> 20} MiB limit for one document; "
            "if it has a document a line, pass --lines"
        )
    return content.decode(text_codec(encoding or _encoding_of(content)), "surrogateescape")


def open_text(path: Path, encoding: str | None, *, is_json: bool = False) -> TextIO:
    """A stream in which undecodable bytes survive, for `has_undecoded_bytes` to find."""
    if encoding is None:
        with open_bytes(path) as stream:
            sample = stream.read(_SAMPLE_SIZE)
        if len(sample) == _SAMPLE_SIZE:
            # Cut at an even offset beside a space, which splits no UTF-8 or UTF-16 character.
            sample = sample[: (max(sample.rfind(b" "), sample.rfind(b"\n")) + 1) & ~1]
        # JSON is always Unicode, so one damaged line can't make the rest look like a code page.
        encoding = json.detect_encoding(sample) if is_json else _encoding_of(sample)
    return io.TextIOWrapper(open_bytes(path), text_codec(encoding), "surrogateescape")


def bounded_lines(stream: TextIO) -> Iterator[str]:
    while line := stream.readline(MAX_DOCUMENT_SIZE + 1):
        if len(line) > MAX_DOCUMENT_SIZE:
            raise UnreadableFileError(
                f"has a line over the limit of {MAX_DOCUMENT_SIZE:,} characters"
            )
        yield line


def has_undecoded_bytes(text: str) -> bool:
    return not text.isascii() and _UNDECODED.search(text) is not None
