"""The members of zip and tar files, which are read in place and never written anywhere."""

import io
import stat
import tarfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import PurePosixPath
from typing import IO, Any
from zipfile import ZipFile

from setphrase.core.errors import UnreadableFileError
from setphrase.corpus.documents import MAX_DOCUMENT_SIZE, MEGABYTE
from setphrase.corpus.reading.decoding import (
    COMPRESSION_SUFFIXES,
    READ_ERRORS,
    Held,
    open_bytes,
    read_bytes,
)
from setphrase.corpus.reading.sniffing import unread
from setphrase.corpus.reading.sources import Source, printable

MAX_DEPTH, MAX_MEMBERS = 3, 1_000_000
# An archive may grow this many times, or to this size if that is more.
MAX_EXPANSION, _ANY_EXPANSION = 100, 256 * MEGABYTE
# A larger member is unpacked again each time that it is opened.
_HELD_SIZE = 32 * MEGABYTE
_MEDIA_TYPES = {b"epub": "epub", b"opendocument.text": "odt", b"opendocument.spreadsheet": "excel"}


class TooLargeError(UnreadableFileError):
    """It ends the outermost archive."""


@dataclass
class Budget:
    """Shared by an archive and those in it."""

    size: int
    unpacked: int = 0
    members: int = 0

    def spend(self, size: int, members: int = 1) -> None:
        self.unpacked, self.members = self.unpacked + size, self.members + members
        if self.members > MAX_MEMBERS:
            raise TooLargeError(f"is over the limit of {MAX_MEMBERS:,} members")
        if self.unpacked > max(_ANY_EXPANSION, MAX_EXPANSION * self.size):
            raise TooLargeError(
                f"unpacks to over the limit of {MAX_EXPANSION} times its size; unpack it yourself"
            )


@contextmanager
def _open_zip(source: Source) -> Iterator[ZipFile]:
    is_packed = source.file.suffix.lower() in COMPRESSION_SUFFIXES
    with (
        io.BytesIO(read_bytes(source.file)) if is_packed else open_bytes(source.file) as stream,
        ZipFile(stream) as archive,
    ):
        yield archive


@contextmanager
def open_package(source: Source) -> Iterator[ZipFile]:
    """A document that is a zip file. No member can grow past the size that it states."""
    with _open_zip(source) as package:
        parts = [own for own in package.infolist() if not _is_picture(own.filename)]
        Budget(source.size).spend(size := sum(own.file_size for own in parts), len(parts))
        if size > 4 * MAX_DOCUMENT_SIZE:
            raise UnreadableFileError("unpacks to over the limit of 1 GiB for one document")
        yield package


def _is_picture(name: str) -> bool:
    return name.startswith(("word/media/", "xl/media/", "Pictures/"))


def format_of_zip(source: Source) -> str:
    with _open_zip(source) as archive:
        names = archive.namelist()
        if "mimetype" in names:
            with archive.open("mimetype") as stream:
                stated = stream.read(200)
            if form := next((form for key, form in _MEDIA_TYPES.items() if key in stated), None):
                return form
        elif "[Content_Types].xml" not in names:
            return "zip"
    for folder, form in (("word/", "docx"), ("xl/", "excel")):
        if any(name.startswith(folder) for name in names):
            return form
    raise unread("a presentation or a drawing")


def members_of(source: Source, form: str, budget: Budget) -> Iterator[Source]:
    """Each must be read before the next is asked for. A folder that holds all is no group."""
    listed = _zip_members(source, budget) if form == "zip" else _tar_members(source, budget)
    for name, size, root, opener in listed:
        path = PurePosixPath(printable(name).replace("\\", "/"))
        if any(part.startswith((".", "__MACOSX")) and part != ".." for part in path.parts):
            continue
        folders = [part for part in path.parts[:-1] if part not in ("/", "..")]
        folders = folders[1:] if folders[:1] == [root] else folders
        group = "/".join(filter(None, [source.group, *folders])) or None
        held = Held(path.suffix, opener if size > _HELD_SIZE else _lazily(opener))
        name = f"{source.name}/{path}"
        yield source._replace(
            name=name, size=size, group=group, is_found=True, is_member=True, held=held
        )


def _lazily(opener: Callable[[], IO[bytes]]) -> Callable[[], IO[bytes]]:
    """So that a damaged member fails while it is read, and not while the next is listed."""
    content = cache(lambda: opener().read())
    return lambda: io.BytesIO(content())


_Member = tuple[str, int, str | None, Callable[[], Any]]


def _only_root(names: list[str]) -> str | None:
    paths = (PurePosixPath(name).parts for name in names)
    roots = {parts[0] for parts in paths if parts and not parts[0].startswith((".", "__MACOSX"))}
    return roots.pop() if len(roots) == 1 else None


def _zip_members(source: Source, budget: Budget) -> Iterator[_Member]:
    with _open_zip(source) as archive:
        files = [own for own in archive.infolist() if not own.is_dir()]
        budget.spend(sum(own.file_size for own in files), len(files))
        root = _only_root([own.filename for own in files])
        for own in sorted(files, key=lambda own: own.filename):
            # A link's content is a path.
            if not stat.S_ISLNK(own.external_attr >> 16):
                yield own.filename, own.file_size, root, partial(archive.open, own)


def _tar_members(source: Source, budget: Budget) -> Iterator[_Member]:
    """It has no index, so it is gone through twice. What comes before any damage is kept."""
    with (
        open_bytes(source.file) as stream,
        tarfile.open(None, "r:*", stream, tarinfo=_Header) as archive,
    ):
        files, failure = [], None
        try:
            for own in archive:
                budget.spend(own.size)
                files += [own] * own.isreg()
        except (*READ_ERRORS, tarfile.TarError) as error:
            failure = error
        root = _only_root([own.name for own in files])
        yield from ((own.name, own.size, root, partial(archive.extractfile, own)) for own in files)
        if failure:
            raise failure


class _Header(tarfile.TarInfo):
    @classmethod
    def frombuf(cls, *arguments: Any) -> Any:
        """`tarfile` would read a long name, or any other extended header, whole."""
        header = super().frombuf(*arguments)
        if header.type in b"LKxgX" and header.size > MEGABYTE:
            raise TooLargeError("has a header over the limit of 1 MiB")
        return header
