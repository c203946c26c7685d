"""Paths on a local disk, or on any file system that Arrow has, such as s3://."""

import io
import os
import posixpath
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, Any, cast
from urllib.parse import quote

from setphrase.corpus.errors import SetphraseError

if TYPE_CHECKING:
    import pyarrow as pa

# The scheme, any credentials, the path, and options such as `?region=`.
_URI = re.compile(r"([a-z][a-z0-9+]+)://([^/@]*@)?(.*?)(\?\w+=.*)?", re.DOTALL)
_BUFFER = 2**22


@dataclass(frozen=True)
class RemotePath:
    """As much of `pathlib.Path` as stores, models and inputs need. It prints no credentials."""

    scheme: str
    path: str
    credentials: str = field(default="", repr=False)
    options: str = field(default="", repr=False)

    def __str__(self) -> str:
        return f"{self.scheme}://{self.path}"

    def __truediv__(self, name: str) -> "RemotePath":
        return replace(self, path=posixpath.join(self.path, name))

    @property
    def parent(self) -> "RemotePath":
        return replace(self, path=posixpath.dirname(self.path))

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    def with_name(self, name: str) -> "RemotePath":
        return self.parent / name

    def resolved(self) -> tuple[Any, str]:
        """The Arrow file system, and the path within it."""
        host, _, rest = self.path.partition("/")
        system, root = _file_system(replace(self, path=host))
        return system, f"{root.rstrip('/')}/{rest}".rstrip("/")

    def _type(self) -> str:
        system, path = self.resolved()
        return str(system.get_file_info(path).type.name)

    def exists(self) -> bool:
        return self._type() != "NotFound"

    def is_dir(self) -> bool:
        return self._type() == "Directory"

    def is_file(self) -> bool:
        return self._type() == "File"

    def is_symlink(self) -> bool:
        return False

    def mkdir(self, parents: bool = False, exist_ok: bool = False) -> None:
        system, path = self.resolved()
        system.create_dir(path)

    def entries(self, *, recursive: bool) -> list[tuple[str, Any]]:
        """Each one's path below this folder, and its Arrow `FileInfo`."""
        from pyarrow.fs import FileSelector

        system, path = self.resolved()
        found = system.get_file_info(FileSelector(path, True, recursive))
        return sorted((info.path[len(path) + 1 :], info) for info in found)

    def iterdir(self) -> Iterator["RemotePath"]:
        return (self / name for name, _ in self.entries(recursive=False))

    def open(self, mode: str = "rb", buffering: int = -1) -> IO[bytes]:
        system, path = self.resolved()
        if mode == "rb":
            return io.BufferedReader(system.open_input_file(path), _BUFFER)
        return cast(IO[bytes], system.open_output_stream(path, compression=None))

    def read_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def write_bytes(self, content: bytes) -> None:
        with self.open("wb") as stream:
            stream.write(content)

    def unlink(self, missing_ok: bool = False) -> None:
        system, path = self.resolved()
        with suppress(*[FileNotFoundError] * missing_ok):
            system.delete_file(path)


Location = Path | RemotePath
PathLike = str | os.PathLike[str] | RemotePath


@cache
def _file_system(root: RemotePath) -> tuple[Any, str]:
    import pyarrow as pa
    from pyarrow.fs import FileSystem

    try:
        uri = f"{root.scheme}://{root.credentials}{quote(root.path, ':')}/{root.options}"
        return cast(tuple[Any, str], FileSystem.from_uri(uri))
    except (pa.ArrowException, OSError) as error:
        reason = str(error).replace(root.credentials, "")
        raise SetphraseError(f"Can't open {root}: {reason}") from None


def locate(path: PathLike) -> Location:
    """Absolute, as workers needn't share this process's working folder."""
    if isinstance(path, RemotePath):
        return path
    if isinstance(path, str) and (uri := _URI.fullmatch(path)):
        return RemotePath(uri[1], uri[3].rstrip("/"), uri[2] or "", uri[4] or "")
    return Path(path).expanduser().absolute()


def arrow_file(path: Location, mode: str) -> "pa.NativeFile":
    """Arrow reads and writes one without the GIL."""
    import pyarrow as pa

    if isinstance(path, Path):
        return pa.OSFile(str(path), mode)
    system, name = path.resolved()
    return system.open_input_file(name) if mode == "rb" else path.open("wb")


def mapped(path: Location) -> "pa.Buffer":
    """The content of a file that never changes, paged in as it is read."""
    import pyarrow as pa

    return pa.memory_map(str(path)).read_buffer() if isinstance(path, Path) else _fetched(path)


@lru_cache(maxsize=128)
def _fetched(path: RemotePath) -> "pa.Buffer":
    # The copy has no name once it is mapped, so it goes however the process ends.
    with tempfile.NamedTemporaryFile(prefix="setphrase-") as copy, path.open() as stream:
        shutil.copyfileobj(stream, copy, _BUFFER)
        copy.flush()
        return mapped(Path(copy.name))


def move(source: Location, target: Location) -> None:
    """Within one file system. The target is replaced in one step."""
    if isinstance(source, RemotePath) and isinstance(target, RemotePath):
        system, path = source.resolved()
        system.move(path, target.resolved()[1])
    else:
        Path(str(source)).replace(str(target))


def files_in(folder: Location) -> list[Location]:
    return [*folder.iterdir()] if folder.is_dir() else []


def remove_tree(folder: Location) -> None:
    if isinstance(folder, Path):
        shutil.rmtree(folder, ignore_errors=True)
    elif folder.is_dir():
        system, path = folder.resolved()
        system.delete_dir(path)


def copy_tree(source: Location, target: Location) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for entry in source.iterdir():
        if entry.is_dir():
            copy_tree(entry, target / entry.name)
        else:
            (target / entry.name).write_bytes(entry.read_bytes())
