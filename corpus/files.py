"""Writes a file so that it appears whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from uuid import uuid4

from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.locations import Location, move


@contextmanager
def whole_file(path: Location) -> Iterator[IO[bytes]]:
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
        move(draft, path)
    finally:
        draft.unlink(missing_ok=True)
