"""Changes a store atomically: files are staged, moved into place, then named by a new manifest."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from setphrase.core.errors import SetphraseError
from setphrase.core.executor import ThreadExecutor
from setphrase.core.files import checksum, sync
from setphrase.core.locks import WriteLock, write_lock
from setphrase.core.paths import Location, files_in, move, remove_tree
from setphrase.corpus.languages import code_of
from setphrase.corpus.store.manifest import MANIFEST_NAME, TABLES, Manifest, Segment, Settings
from setphrase.corpus.store.retirement import retire, write_marker
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.staging import Staging, new_name

_STAGING = ".staging"
# On an object store each move is a copy, and many shards stage many files.
_MOVES_AT_ONCE = 16
_OUR_NAME = re.compile("[0-9a-f]{32}")


class Writer:
    def __init__(self, path: Location, lock: WriteLock) -> None:
        self._lock = lock
        self.staging = Staging(path / f"{_STAGING}-{new_name()}")
        self.snapshot = Snapshot(path, Manifest())
        if (path / MANIFEST_NAME).exists():
            self.snapshot = Snapshot.latest(path)

    @property
    def manifest(self) -> Manifest:
        return self.snapshot.manifest

    def settle(
        self, language: str | None, window: int | None, spacy: str | None = None
    ) -> Settings:
        """A store takes the settings asked for while it is empty, and keeps them afterwards."""
        held = self.manifest.settings
        if language == code_of(held.language):
            language = held.language
        wanted = replace(held, language=language or held.language, window=window or held.window)
        if wanted != held and self.manifest.segments:
            raise SetphraseError(
                f"{self.snapshot.path} was made with --lang {code_of(held.language)} "
                f"--window {held.window}. Keep those, or use a new store."
            )
        if wanted != held or not self.manifest.commit:
            self.commit(settings=wanted)
        if spacy and Path(spacy).is_dir():
            spacy = str(Path(spacy).resolve())
        if spacy not in (None, self.manifest.spacy):
            self.commit(spacy=spacy)
        self.add_checksums()
        return wanted

    def add_checksums(self) -> None:
        if files := self.manifest.files() - self.manifest.checksums.keys():
            added = {file: self.snapshot.load(file, checksum) for file in files}
            self.commit(checksums=self.manifest.checksums | added)

    def commit(self, **changes: Any) -> None:
        """Give the manifest's fields these values. Every new file must have been staged."""
        path, before = self.snapshot.path, self.manifest
        manifest = replace(before, commit=before.commit + 1, **changes)
        files = manifest.files()
        added = [*files - before.files()]
        staged = self.staging.finished() if added else {}
        checksums = manifest.checksums | {file: staged[file][1] for file in added}
        manifest = replace(manifest, checksums={f: c for f, c in checksums.items() if f in files})
        folders = {(path / file).parent for file in added}
        for folder in folders:
            folder.mkdir(exist_ok=True)
        for file in added:
            sync(staged[file][0])
        ThreadExecutor(size=_MOVES_AT_ONCE).map(lambda f: move(staged[f][0], path / f), added)
        for folder in folders:
            sync(folder)
        write_marker(path, manifest)
        self._lock.replace(manifest.to_json().encode())
        self.snapshot = Snapshot(path, manifest)
        retire(path, manifest, before.files() - files)

    def update_segments(self, changed: list[Segment], **changes: Any) -> None:
        """Commit these in place of the segments of the same names."""
        by_name = {segment.name: segment for segment in changed}
        self.commit(segments=[by_name.get(s.name, s) for s in self.manifest.segments], **changes)

    def sweep(self) -> None:
        """Remove what earlier writers left unfinished."""
        path = self.snapshot.path
        folders = [folder for folder in path.iterdir() if folder.name.startswith(_STAGING)]
        files = {
            f"{table}/{file.name}"
            for table in TABLES
            for file in files_in(path / table)
            if _OUR_NAME.fullmatch(file.stem)
        }
        if self.manifest.commit and not isinstance(path, Path):
            # One of them may only have stalled. Once the manifest has changed, it can't commit.
            self.commit()
        for folder in folders:
            remove_tree(folder)
        write_marker(path, self.manifest)
        retire(path, self.manifest, files - self.manifest.files())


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
    with write_lock(path / MANIFEST_NAME) as lock:
        writer = Writer(path, lock)
        try:
            writer.sweep()
            writer.staging.folder.mkdir()
            yield writer
        except OSError as error:
            raise SetphraseError(
                f"Can't write to {path}: {error.strerror or error}. "
                "The store is at its last commit, and the same command will finish the job."
            ) from error
        finally:
            with suppress(OSError):
                remove_tree(writer.staging.folder)
                # A lease may have been lost, and then what looks unfinished is another writer's.
                if isinstance(path, Path):
                    Writer(path, lock).sweep()
