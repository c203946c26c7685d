"""Changes a store atomically: files are staged, moved into place, then named by a new manifest."""

import os
import re
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.locations import Location, arrow_file, files_in, move, remove_tree
from setphrase.corpus.locking import locked
from setphrase.corpus.store.manifest import MANIFEST_NAME, TABLES, Manifest, Settings, file_of
from setphrase.corpus.store.schemas import SCHEMAS
from setphrase.corpus.store.snapshot import Snapshot

_STAGING = ".staging"
_MOVES_AT_ONCE = 16
_OUR_NAME = re.compile("[0-9a-f]{32}")
_OPTIONS = {"use_dictionary": False, "compression": "lz4"}
_PAIR_OPTIONS = {
    "use_dictionary": ["first", "second"],
    "column_encoding": {"count": "DELTA_BINARY_PACKED", "weight_2520": "DELTA_BINARY_PACKED"},
    "compression": "none",
    "dictionary_pagesize_limit": 2**30,
    "write_batch_size": 2**14,
}


def new_name() -> str:
    return uuid.uuid4().hex


def _sync(path: Location) -> None:
    # Windows can't open a folder, and an object store has a file for good once it is closed.
    if isinstance(path, Path) and (os.name == "posix" or path.is_file()):
        descriptor = os.open(path, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _sync_early(path: Location) -> None:
    """Lets the disk work while counting goes on. The commit syncs again, and reports errors."""
    with suppress(OSError):
        _sync(path)


@dataclass(frozen=True)
class Staging:
    """Where workers write. Nothing here is part of the store."""

    folder: Location

    def path(self, file: str) -> Location:
        return self.folder / file.replace("/", "-")

    @contextmanager
    def create(self, table: str, name: str) -> Iterator[pa.NativeFile]:
        path = self.path(file_of(table, name))
        with arrow_file(path, "wb") as sink:
            yield sink
        threading.Thread(target=_sync_early, args=[path], daemon=True).start()

    def write(self, table: str, name: str, parts: Iterable[pa.Table]) -> int:
        """Returns the number of rows."""
        options, rows = _PAIR_OPTIONS if table == "pairs" else _OPTIONS, 0
        with (
            self.create(table, name) as sink,
            pq.ParquetWriter(sink, SCHEMAS[table], write_statistics=False, **options) as writer,
        ):
            for part in parts:
                writer.write_table(part, row_group_size=2**22)
                rows += len(part)
        return rows

    def read(self, table: str, name: str) -> pa.Table:
        with arrow_file(self.path(file_of(table, name)), "rb") as file:
            return pq.ParquetFile(file).read()


class Writer:
    def __init__(self, path: Location, check_lock: Callable[[], None]) -> None:
        self._check_lock = check_lock
        self.staging = Staging(path / _STAGING)
        self.snapshot = Snapshot(path, Manifest())
        if (path / MANIFEST_NAME).exists():
            self.snapshot = Snapshot.latest(path)

    def settle(self, language: str | None, window: int | None) -> Settings:
        """A store takes the settings asked for while it is empty, and keeps them afterwards."""
        manifest = self.snapshot.manifest
        held = manifest.settings
        wanted = replace(held, language=language or held.language, window=window or held.window)
        if wanted != held and manifest.segments:
            raise SetphraseError(
                f"{self.snapshot.path} was made with --lang {held.language} "
                f"--window {held.window}. Keep those, or use a new store."
            )
        if wanted != held or not manifest.commit:
            self.commit(replace(manifest, settings=wanted))
        return wanted

    def commit(self, manifest: Manifest) -> None:
        """Every file that is new in the manifest must have been staged."""
        path, before = self.snapshot.path, self.snapshot.manifest
        manifest = replace(manifest, commit=before.commit + 1)
        draft = self.staging.path(MANIFEST_NAME)
        draft.write_bytes(manifest.to_json().encode())
        new_files = manifest.files() - before.files()
        for file in (*new_files, MANIFEST_NAME):
            _sync(self.staging.path(file))
        folders = {(path / file).parent for file in new_files}
        for folder in folders:
            folder.mkdir(exist_ok=True)
        # On an object store each move is a copy, and many shards stage many files.
        with ThreadPoolExecutor(_MOVES_AT_ONCE) as pool:
            list(pool.map(lambda file: move(self.staging.path(file), path / file), new_files))
        for folder in folders:
            _sync(folder)
        self._check_lock()
        move(draft, path / MANIFEST_NAME)
        _sync(path)
        self.snapshot = Snapshot(path, manifest)
        for file in before.files() - manifest.files():
            (path / file).unlink()


def _sweep(path: Location) -> None:
    """Remove what an unfinished commit left. The manifest on disk decides what that is."""
    if (path / _STAGING).exists():
        remove_tree(path / _STAGING)
    if (path / MANIFEST_NAME).exists():
        listed = {path / file for file in Manifest.read(path).files()}
        for table in TABLES:
            for file in set(files_in(path / table)) - listed:
                if _OUR_NAME.fullmatch(file.stem):
                    file.unlink()


def _is_usable(path: Location) -> bool:
    if not path.is_dir():
        return not path.exists()
    names = {entry.name for entry in path.iterdir()}
    return MANIFEST_NAME in names or all(name.startswith(".") for name in names)


@contextmanager
def writing(path: Location) -> Iterator[Writer]:
    """Hold the store, creating it if need be."""
    if not _is_usable(path):
        raise SetphraseError(f"{path} exists and is not a store. Choose a new or empty folder.")
    path.mkdir(parents=True, exist_ok=True)
    with locked(path) as check_lock:
        writer = Writer(path, check_lock)
        _sweep(path)
        try:
            writer.staging.folder.mkdir(exist_ok=True)
            yield writer
        except OSError as error:
            raise SetphraseError(
                f"Can't write to {path}: {error.strerror or error}. "
                "The store is at its last commit, and the same command will finish the job."
            ) from error
        finally:
            # Without the lock, what looks unfinished is another writer's.
            with suppress(OSError):
                check_lock()
                _sweep(path)
