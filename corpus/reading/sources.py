"""Turns paths, folders, globs and `-` into the files to read."""

import glob
import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from setphrase.core.errors import SetphraseError
from setphrase.core.paths import REMOTE_BLOCK, Location, PathLike, locate
from setphrase.corpus.reading.decoding import File, Held
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.store.manifest import MANIFEST_NAME

if TYPE_CHECKING:
    from setphrase.core.remote import RemotePath

STDIN = "-"
_BLOCK = 2**18


class Split(NamedTuple):
    start: int
    first_line: int
    encoding: str


class Source(NamedTuple):
    # A local path stays a string until it is needed, as making a `Path` costs as much as a read.
    place: Location | str
    # As the user would write it: for messages and default ids.
    name: str
    # What makes it the same source in a later scan. A pipe has only its content.
    key: str
    size: int
    # Its folder below the one that the user named.
    group: str | None = None
    # If it is only part of its file. `size` is then the part's.
    split: Split | None = None
    # It was found in a folder or an archive, where not every file need be part of the corpus.
    is_found: bool = False
    is_member: bool = False
    held: Held | None = None

    @property
    def path(self) -> Location:
        return Path(self.place) if isinstance(self.place, str) else self.place

    @property
    def file(self) -> File:
        return self.held or self.path

    @property
    def is_piped(self) -> bool:
        return self.key.startswith("pipe:")

    def digest(self, options: ReadOptions) -> str:
        """Changes with the content, and with how it is read. Empty if it can't be read."""
        try:
            return _digest(self.file, options.fingerprint)
        except OSError:
            return ""

    def in_memory(self) -> "Source":
        """A small local file, read with as few system calls as can be."""
        if not isinstance(self.place, str):
            return self
        try:
            descriptor = os.open(self.place, os.O_RDONLY | getattr(os, "O_BINARY", 0))
            try:
                content = os.read(descriptor, self.size + 1)
            finally:
                os.close(descriptor)
        except OSError:
            return self
        held = Held(f".{self.place.rpartition('.')[2]}", content)
        return Source(*self[:-1], held) if len(content) == self.size else self


def _digest(path: File, salt: str) -> str:
    digest = hashlib.sha256(salt.encode())
    if isinstance(path, Held) and isinstance(path.content, bytes):
        digest.update(path.content)
    else:
        with path.open("rb") as stream:
            while block := stream.read(_BLOCK if isinstance(path, Path) else REMOTE_BLOCK):
                digest.update(block)
    return digest.hexdigest()[:32]


@contextmanager
def find_sources(inputs: Iterable[PathLike]) -> Iterator[list[Source]]:
    """Each file once, in a fixed order. Pipes are copied to files that last for the context."""
    with tempfile.TemporaryDirectory(prefix="setphrase-") as spool:
        sources: dict[str, Source] = {}
        for given in inputs:
            if not isinstance(remote := locate(given), Path):
                given, found = str(remote), list(_listed(remote))
            else:
                given = given if isinstance(given, str) else str(given)
                found = list(_expand(given, Path(spool) / str(len(sources))))
            if not found:
                raise SetphraseError(f"There are no files to read in {given}.")
            for source in found:
                sources.setdefault(source.key, source)
        yield list(sources.values())


def piped_source(spool: Path, name: str) -> Source:
    return Source(spool, name, f"pipe:{_digest(spool, '')}", spool.stat().st_size)


def _expand(given: str, spool: Path) -> Iterator[Source]:
    path = Path(given).expanduser()
    if given == STDIN or path.is_fifo() or path.is_char_device():
        with spool.open("wb") as copy:
            if given == STDIN:
                shutil.copyfileobj(sys.stdin.buffer, copy)
            else:
                with path.open("rb") as pipe:
                    shutil.copyfileobj(pipe, copy)
        yield piped_source(spool, "stdin" if given == STDIN else given)
    elif path.is_dir():
        yield from _walk(path.resolve(), given, None, set())
    elif path.is_file():
        yield _source(str(path.resolve()), given, path.stat().st_size, None)
    elif matches := sorted(glob.glob(str(path), recursive=True)):  # noqa: PTH207
        for match in map(Path, matches):
            if match.is_file():
                if not any((folder / MANIFEST_NAME).exists() for folder in match.parents[:2]):
                    yield _source(str(match.resolve()), str(match), match.stat().st_size, None)
            elif match.is_dir() and "**" not in given:
                yield from _walk(match.resolve(), str(match), match.name, set())
    else:
        raise SetphraseError(f"No such file or folder: {given}")


def _listed(given: "RemotePath") -> Iterator[Source]:
    """A file, or the files below a folder; a last part with `*` chooses among them by name."""
    folder, pattern = (given.parent, given.name) if "*" in given.name else (given, "*")
    if folder.is_file():
        yield Source(folder, str(folder), str(folder), folder.stat().st_size)
        return
    entries = [(PurePosixPath(name), info) for name, info in sorted(folder.list_files().items())]
    stores = {name.parent for name, _ in entries if name.name == MANIFEST_NAME}
    for name, info in entries:
        is_hidden = any(part.startswith(".") for part in name.parts) or stores & {*name.parents}
        if fnmatchcase(name.parts[0], pattern) and not is_hidden:
            file, group = folder / str(name), "/".join(name.parts[:-1]) or None
            yield Source(file, str(file), str(file), info.size, group, is_found=True)


def printable(name: str) -> str:
    """File names needn't be valid Unicode; Parquet's strings must."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")


def _source(
    real_path: str, name: str, size: int, group: str | None, is_found: bool = False
) -> Source:
    key, group = printable(real_path), group and printable(group)
    return Source(real_path, printable(name), key, size, group, None, is_found)


def _walk(folder: Path, name: str, group: str | None, visited: set[Path]) -> Iterator[Source]:
    """Hidden files and stores are passed over."""
    if folder in visited or (folder / MANIFEST_NAME).exists():
        return
    visited.add(folder)
    prefix = "" if Path(name) == Path() else f"{Path(name).as_posix().rstrip('/')}/"
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.startswith("."):
            continue
        real_path = os.path.realpath(entry) if entry.is_symlink() else entry.path
        if entry.is_dir():
            subgroup = f"{group}/{entry.name}" if group else entry.name
            yield from _walk(Path(real_path), prefix + entry.name, subgroup, visited)
        elif entry.is_file():
            yield _source(real_path, prefix + entry.name, entry.stat().st_size, group, True)
