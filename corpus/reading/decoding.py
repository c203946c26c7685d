"""Files as text."""

import io
import json
import re
from collections.abc import Iterator
from typing import BinaryIO, TextIO, cast

import pyarrow as pa
from bs4 import UnicodeDammit

from setphrase.corpus.documents import MAX_DOCUMENT_SIZE
from setphrase.corpus.errors import SetphraseError, UnreadableFileError
from setphrase.corpus.locations import Location

COMPRESSION_SUFFIXES = {".gz": "gzip", ".zst": "zstd", ".zstd": "zstd", ".bz2": "bz2"}
# Tried in order, after any byte order mark. Statistical detectors misread short texts.
_ENCODINGS = ["utf-8", "windows-1252"]
BYTE_ORDER_MARK = "\ufeff"
MAX_LINES = 5_000_000
_SAMPLE_SIZE = 8 * 2**20
_UNDECODED = re.compile("[\udc80-\udcff]")
UNDECODED_REASON = "has bytes that don't fit the file's encoding; name it with --encoding"


def open_bytes(path: Location) -> BinaryIO:
    compression = COMPRESSION_SUFFIXES.get(path.suffix.lower())
    if compression is None:
        return cast(BinaryIO, path.open("rb"))
    return cast(BinaryIO, io.BufferedReader(pa.CompressedInputStream(path.open("rb"), compression)))


def _read_up_to(stream: BinaryIO, size: int) -> bytes:
    """Asking for it all at once would cost each small file a large buffer."""
    start = stream.read(first := min(size, io.DEFAULT_BUFFER_SIZE))
    return start + stream.read(size - first) if len(start) == first else start


def _encoding_of(sample: bytes) -> str:
    decoded = UnicodeDammit(sample, user_encodings=_ENCODINGS)
    # Exports leave the odd NUL in text; binary files are full of them.
    if (decoded.unicode_markup or "").count("\0") > 2 + len(sample) // 1000:
        raise UnreadableFileError(
            "is not text in UTF-8, UTF-16 or Windows-1252; if it is text, pass --encoding"
        )
    return decoded.original_encoding or "utf-8"


def read_bytes(path: Location, advice: str = "") -> bytes:
    """The whole file, decompressed."""
    with open_bytes(path) as stream:
        content = _read_up_to(stream, MAX_DOCUMENT_SIZE + 1)
    if len(content) > MAX_DOCUMENT_SIZE:
        raise UnreadableFileError(
            f"is over the {MAX_DOCUMENT_SIZE >> 20} MiB limit for a file that is read whole{advice}"
        )
    return content


def read_text(path: Location, encoding: str | None, advice: str = "") -> str:
    """The whole file. Line ends stay as they are, so offsets count them."""
    content = read_bytes(path, advice)
    text = content.decode(encoding or _encoding_of(content), "surrogateescape")
    return text.removeprefix(BYTE_ORDER_MARK)


def read_lines(path: Location) -> list[str]:
    """Of a lexicon or annotated file, which is of no use unless all of it can be read."""
    try:
        text = read_text(path, None)
    except UnreadableFileError as error:
        raise SetphraseError(f"{path} {str(error).partition(';')[0]}.") from error
    except (OSError, UnicodeError, pa.ArrowInvalid) as error:
        reason = getattr(error, "strerror", None) or error
        raise SetphraseError(f"Can't read {path}: {reason}.") from error
    if has_undecoded_bytes(text):
        raise SetphraseError(f"{path} {UNDECODED_REASON.partition(';')[0]}. Save it as UTF-8.")
    if max(map(text.count, "\r\n")) > MAX_LINES:
        raise SetphraseError(f"{path} is over the limit of {MAX_LINES:,} lines.")
    return list(bounded_lines(io.StringIO(text, newline=None)))


def encoding_of(path: Location, *, is_json: bool = False) -> str:
    with open_bytes(path) as stream:
        sample = _read_up_to(stream, _SAMPLE_SIZE)
    if len(sample) == _SAMPLE_SIZE:
        # Cut at an even offset beside a space, which splits no UTF-8 or UTF-16 character.
        sample = sample[: (max(sample.rfind(b" "), sample.rfind(b"\n")) + 1) & ~1]
    # JSON is always Unicode, so one damaged line can't make the rest look like a code page.
    return json.detect_encoding(sample) if is_json else _encoding_of(sample)


def open_text(path: Location, encoding: str | None, *, is_json: bool = False) -> TextIO:
    """A stream in which undecodable bytes survive, for `has_undecoded_bytes` to find."""
    encoding = encoding or encoding_of(path, is_json=is_json)
    return io.TextIOWrapper(open_bytes(path), encoding, "surrogateescape")


def bounded_lines(stream: TextIO) -> Iterator[str]:
    while line := stream.readline(MAX_DOCUMENT_SIZE + 1):
        if len(line) > MAX_DOCUMENT_SIZE:
            raise UnreadableFileError(
                f"has a line over the limit of {MAX_DOCUMENT_SIZE:,} characters"
            )
        # On any line, because files joined end to end keep theirs.
        yield line.removeprefix(BYTE_ORDER_MARK)


def has_undecoded_bytes(text: str) -> bool:
    return not text.isascii() and _UNDECODED.search(text) is not None
