"""Files as text."""

import bz2
import gzip
import io
import json
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, BinaryIO, NamedTuple, TextIO, TypeAlias, Union

from setphrase.core.errors import SetphraseError, UnreadableFileError
from setphrase.core.paths import REMOTE_BLOCK, Location
from setphrase.corpus.documents import MAX_DOCUMENT_SIZE

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Up to the window of `zstd --long=31`.
_ZSTD: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
COMPRESSION_SUFFIXES: dict[str, Any] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    **dict.fromkeys((".zst", ".zstd"), lambda file: zstd.open(file, options=_ZSTD)),
}
READ_ERRORS = (OSError, EOFError, UnicodeError, zlib.error, lzma.LZMAError, zstd.ZstdError)
# Those that editors save in. Among all that it knows, the detector misreads short texts.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman", "koi8-r"),
    *("cp1251", "cp1252", "cp1253", "cp1255", "cp1256", "cp874"),
    *("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949"),
)
# A word or two can't tell these from Windows-1252.
_LIKE_WESTERN, _TELLING_SIZE = ("cp1250", "cp1254"), 40
BYTE_ORDER_MARK = "\ufeff"
MAX_LINES = 5_000_000
_SAMPLE_SIZE = 8 * 2**20
_UNDECODED = re.compile("[\udc80-\udcff]")
UNDECODED_REASON = "has bytes that don't fit the file's encoding; name it with --encoding"


class Held(NamedTuple):
    """A file that isn't read from a path: one in memory, or a large member of an archive."""

    suffix: str
    content: bytes | Callable[[], IO[bytes]]

    def open(self, mode: str) -> IO[bytes]:
        return io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content()


File: TypeAlias = Union[Location, Held]  # noqa: UP007


@contextmanager
def open_bytes(path: File) -> Iterator[BinaryIO]:
    with path.open("rb") as file:
        stream: Any = file
        stream = (
            stream if isinstance(path, Path | Held) else io.BufferedReader(stream, REMOTE_BLOCK)
        )
        yield COMPRESSION_SUFFIXES.get(path.suffix.lower(), lambda plain: plain)(stream)


def _read_up_to(stream: BinaryIO, size: int) -> bytes:
    """Asking for it all at once would cost each small file a large buffer."""
    start = stream.read(first := min(size, io.DEFAULT_BUFFER_SIZE))
    return start + stream.read(size - first) if len(start) == first else start


def _encoding_of(sample: bytes) -> str:
    with suppress(UnicodeError):
        if 0 not in sample and (sample.isascii() or sample.decode()):
            return "utf-8"
    # Detectors take UTF-8 with one stray byte for a code page, and so garble all the rest of it.
    text = sample.decode(errors="ignore")
    stray, wide = len(sample) - len(text.encode()), len(text) - len(text.encode("ascii", "ignore"))
    if stray <= 2 * wide and text.count("\0") <= 2 + len(sample) // 1000:
        return "utf-8"
    import chardet

    choices = _ENCODINGS + _LIKE_WESTERN * (len(sample) >= _TELLING_SIZE)
    found = chardet.detect(
        sample, max_bytes=len(sample), include_encodings=choices, no_match_encoding=None
    )
    if not found["encoding"]:
        raise UnreadableFileError("is not text in a usual encoding; if it is text, pass --encoding")
    return found["encoding"]


def read_head(path: File, size: int) -> bytes:
    is_held = isinstance(path, Held) and path.suffix.lower() not in COMPRESSION_SUFFIXES
    if is_held and isinstance(content := getattr(path, "content", None), bytes):
        return content[:size]
    with open_bytes(path) as stream:
        return _read_up_to(stream, size)


def read_bytes(path: File, advice: str = "") -> bytes:
    """The whole file, decompressed."""
    content = read_head(path, MAX_DOCUMENT_SIZE + 1)
    if len(content) > MAX_DOCUMENT_SIZE:
        raise UnreadableFileError(
            f"is over the {MAX_DOCUMENT_SIZE >> 20} MiB limit for a file that is read whole{advice}"
        )
    return content


def read_text(path: File, encoding: str | None, advice: str = "") -> str:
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
    except READ_ERRORS as error:
        reason = getattr(error, "strerror", None) or error
        raise SetphraseError(f"Can't read {path}: {reason}.") from error
    if has_undecoded_bytes(text):
        raise SetphraseError(f"{path} {UNDECODED_REASON.partition(';')[0]}. Save it as UTF-8.")
    if max(map(text.count, "\r\n")) > MAX_LINES:
        raise SetphraseError(f"{path} is over the limit of {MAX_LINES:,} lines.")
    return list(bounded_lines(io.StringIO(text, newline=None)))


def encoding_of(path: File, *, is_json: bool = False) -> str:
    sample = read_head(path, _SAMPLE_SIZE)
    if len(sample) == _SAMPLE_SIZE:
        # Cut at an even offset beside a space, which splits no UTF-8 or UTF-16 character.
        sample = sample[: (max(sample.rfind(b" "), sample.rfind(b"\n")) + 1) & ~1]
    # JSON is always Unicode, so one damaged line can't make the rest look like a code page.
    return json.detect_encoding(sample) if is_json else _encoding_of(sample)


@contextmanager
def open_text(path: File, encoding: str | None, *, is_json: bool = False) -> Iterator[TextIO]:
    """A stream in which undecodable bytes survive, for `has_undecoded_bytes` to find."""
    encoding = encoding or encoding_of(path, is_json=is_json)
    with open_bytes(path) as stream, io.TextIOWrapper(stream, encoding, "surrogateescape") as text:
        yield text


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
