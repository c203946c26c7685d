"""Changes a store atomically: files are staged, moved into place, then named by a new manifest."""

import os
import shutil
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.store.manifest import MANIFEST_NAME, TABLES, Manifest, file_of
from setphrase.corpus.store.schemas import SCHEMAS
from setphrase.corpus.store.snapshot import Snapshot

_LOCK, _STAGING = ".lock", ".staging"
_NAME_PATTERN = "[0-9a-f]" * 32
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


def _sync(path: Path) -> None:
    # Windows can't open a folder.
    if os.name == "posix" or path.is_file():
        descriptor = os.open(path, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _sync_early(path: Path) -> None:
    """Lets the disk work while counting goes on. The commit syncs again, and reports errors."""
    with suppress(OSError):
        _sync(path)


@dataclass(frozen=True)
class Staging:
    """Where workers write. Nothing here is part of the store."""

    folder: Path

    def path(self, file: str) -> Path:
        return self.folder / file.replace("/", "-")

    @contextmanager
    def create(self, table: str, name: str) -> Iterator[pa.NativeFile]:
        path = self.path(file_of(table, name))
        with pa.OSFile(str(path), "wb") as sink:
            yield sink
        threading.Thread(target=_sync_early, args=[path], daemon=True).start()

    def write(self, table: str, name: str, parts: Iterable[pa.Table]) -> None:
        options = _PAIR_OPTIONS if table == "pairs" else _OPTIONS
        with (
            self.create(table, name) as sink,
            pq.ParquetWriter(sink, SCHEMAS[table], write_statistics=False, **options) as writer,
        ):
            for part in parts:
                writer.write_table(part, row_group_size=2**22)


class Writer:
    def __init__(self, path: Path) -> None:
        self.staging = Staging(path / _STAGING)
        self.snapshot = Snapshot(path, Manifest())
        if (path / MANIFEST_NAME).exists():
            self.snapshot = Snapshot.latest(path)

    def commit(self, manifest: Manifest) -> None:
        """Every file that is new in the manifest must have been staged."""
        path, before = self.snapshot.path, self.snapshot.manifest
        manifest = replace(manifest, commit=before.commit + 1)
        draft = self.staging.path(MANIFEST_NAME)
        draft.write_text(manifest.to_json())
        new_files = manifest.files() - before.files()
        for file in (*new_files, MANIFEST_NAME):
            _sync(self.staging.path(file))
        for file in new_files:
            (path / file).parent.mkdir(exist_ok=True)
            self.staging.path(file).replace(path / file)
        for folder in {(path / file).parent for file in new_files}:
            _sync(folder)
        draft.replace(path / MANIFEST_NAME)
        _sync(path)
        self.snapshot = Snapshot(path, manifest)
        for file in before.files() - manifest.files():
            (path / file).unlink()


def _sweep(path: Path) -> None:
    """Remove what an unfinished commit left. The manifest on disk decides what that is."""
    if (path / _STAGING).exists():
        shutil.rmtree(path / _STAGING, ignore_errors=True)
    if (path / MANIFEST_NAME).exists():
        listed = {path / file for file in Manifest.read(path).files()}
        for table in TABLES:
            for file in set(path.glob(file_of(table, _NAME_PATTERN))) - listed:
                file.unlink()


def _is_usable(path: Path) -> bool:
    if not path.is_dir():
        return not path.exists()
    names = {entry.name for entry in path.iterdir()}
    return MANIFEST_NAME in names or all(name.startswith(".") for name in names)


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    """Hold the store, creating it if need be. The lock ends with the process, however that ends."""
    if not _is_usable(path):
        raise SetphraseError(f"{path} exists and is not a store. Choose a new or empty folder.")
    path.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path / _LOCK).acquire(blocking=False)
    except Timeout as error:
        raise SetphraseError(
            f"Another process is writing to {path}. Try again when it has finished."
        ) from error
    with lock:
        writer = Writer(path)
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
            _sweep(path)
