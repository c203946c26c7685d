"""Paths on a local disk, or on any file system that Arrow has, such as s3://."""

import mmap
import os
import re
import shutil
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Union

from setphrase.core.errors import CREDENTIALS

if TYPE_CHECKING:
    import pyarrow as pa

    from setphrase.core.remote import RemotePath

# Quoted, so that local work never imports fsspec.
Location: TypeAlias = Union[Path, "RemotePath"]
PathLike: TypeAlias = Union[str, os.PathLike[str], "RemotePath"]

# The scheme, any credentials, the path, and options such as `?region=`.
_URI = re.compile(rf"([a-z][a-z0-9+]+)://({CREDENTIALS})(.*?)/*(\?\w+=.*)?", re.DOTALL)


# Each read of an object store is a request.
REMOTE_BLOCK = 2**22


def locate(path: PathLike) -> Location:
    """Absolute, as workers needn't share this process's working folder."""
    if isinstance(path, str) and (uri := _URI.fullmatch(path)):
        from setphrase.core.remote import RemotePath

        return RemotePath.of(*uri.groups(""))
    return Path(path).expanduser().absolute() if isinstance(path, str | os.PathLike) else path


def mapped(path: Location) -> "pa.Buffer":
    """The content of a file that never changes, paged in as it is read."""
    import pyarrow as pa

    return pa.memory_map(str(path)).read_buffer() if isinstance(path, Path) else downloaded(path)


@lru_cache(maxsize=256)
def downloaded(path: "RemotePath") -> "pa.Buffer":
    import pyarrow as pa

    # The copy has no name, so it goes however the process ends.
    with tempfile.TemporaryFile() as copy, path.open("rb") as stream:
        shutil.copyfileobj(stream, copy, REMOTE_BLOCK)
        copy.flush()
        content = mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ) if copy.tell() else b""
        return pa.py_buffer(content)


def move(source: Location, target: Location) -> None:
    """Within one file system. The target is replaced in one step."""
    if isinstance(source, Path) or isinstance(target, Path):
        os.replace(str(source), str(target))  # noqa: PTH105
    else:
        source.fs.mv(source.path, target.path)


def files_in(folder: Location) -> list[Location]:
    return [*folder.iterdir()] if folder.is_dir() else []


def remove_tree(folder: Location) -> None:
    if isinstance(folder, Path):
        shutil.rmtree(folder, ignore_errors=True)
    elif folder.is_dir():
        folder.fs.rm(folder.path, recursive=True)


def copy_tree(source: Location, target: Location) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for entry in source.iterdir():
        if entry.is_dir():
            copy_tree(entry, target / entry.name)
        else:
            (target / entry.name).write_bytes(entry.read_bytes())
