"""Files that appear whole or not at all, and their checksums."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

from xxhash import xxh3_64_hexdigest

from setphrase.core.errors import SetphraseError
from setphrase.core.paths import Location, move


def checksum(content: Any) -> str:
    """16 hexadecimal digits. XXH3 runs at the speed of memory, so a query can afford it."""
    return xxh3_64_hexdigest(content)


def sync(path: Location) -> None:
    # Windows can't open a folder, and an object store has a file for good once it is closed.
    if isinstance(path, Path) and (os.name == "posix" or path.is_file()):
        descriptor = os.open(path, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def whole_file(path: Location, *, durable: bool = False) -> Iterator[IO[bytes]]:
    """durable: it outlives a power cut."""
    if path.exists() and (not path.is_file() or path.is_symlink()):
        with path.open("wb") as stream:
            yield stream
        return
    if isinstance(path, Path) and not path.parent.is_dir():
        raise SetphraseError(f"Can't write {path}: there is no folder {path.parent}.")
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        with draft.open("wb") as stream:
            yield stream
        if durable:
            sync(draft)
        move(draft, path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
    if durable:
        sync(path.parent)
