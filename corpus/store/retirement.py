"""Keeps the files that a commit no longer names for as long as a reader may need them.

They leave their tables' folders at once, so that a glob there is right. Each commit has a marker
that lists its files, which its readers lock. Where nothing can be locked, files are kept by age.
"""

import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from setphrase.core.locks import has_read_locks, unlink_unless_read
from setphrase.core.paths import Location, files_in, move
from setphrase.corpus.store.manifest import Manifest

_RETIRED, _MARKER = ".retired", ".commit-"
KEPT_SECONDS = 3600


def marker_of(store: Location, manifest: Manifest) -> Location:
    return store / f"{_MARKER}{manifest.commit}"


def retired_path(store: Location, file: str) -> Location:
    return store / _RETIRED / file.replace("/", "-")


def write_marker(store: Location, manifest: Manifest) -> None:
    if has_read_locks(store):
        marker_of(store, manifest).write_bytes("\n".join(manifest.files()).encode())


def retire(store: Location, current: Manifest, files: Collection[str]) -> None:
    """Also deletes what earlier commits retired and no reader still needs."""
    needed = _needed(store, current) if has_read_locks(store) else None
    for file in files:
        path, retired = store / file, retired_path(store, file)
        # Windows can't move a file that is mapped. The next writer tries again.
        with suppress(PermissionError, FileNotFoundError):
            if needed is not None and retired not in needed:
                path.unlink()
                continue
            retired.parent.mkdir(exist_ok=True)
            move(path, retired)
            if isinstance(retired, Path):
                retired.touch()
    for retired in _older_than(store / _RETIRED, KEPT_SECONDS) if needed is None else ():
        with suppress(PermissionError):
            retired.unlink(missing_ok=True)
    for retired in {*files_in(store / _RETIRED)} - needed if needed is not None else ():
        retired.unlink()


def _needed(store: Location, current: Manifest) -> set[Location]:
    markers = {path for path in store.iterdir() if path.name.startswith(_MARKER)}
    locked = [m for m in markers - {marker_of(store, current)} if not unlink_unless_read(m)]
    return {retired_path(store, file) for m in locked for file in m.read_text().split()}


def _older_than(folder: Location, seconds: float) -> list[Location]:
    if isinstance(folder, Path):
        times = {file.name: file.stat().st_mtime for file in files_in(folder)}
    else:
        times = {name: info.mtime.timestamp() for name, info in folder.list_files().items()}
    return [folder / name for name, moment in times.items() if moment < time.time() - seconds]
