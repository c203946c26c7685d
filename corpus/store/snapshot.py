"""Reads a store as one commit left it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import lru_cache, reduce
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from setphrase.core.compiled import input_size
from setphrase.core.errors import SetphraseError
from setphrase.core.files import checksum
from setphrase.core.locks import read_lock
from setphrase.core.paths import Location, downloaded, mapped
from setphrase.corpus.documents import BYTES_PER_WORD, Document
from setphrase.corpus.store.index import Index
from setphrase.corpus.store.manifest import PRIMARY_TABLES, RESTORE, Manifest, Segment, file_of
from setphrase.corpus.store.retirement import marker_of, retired_path
from setphrase.corpus.store.schemas import SCHEMAS, Stretch, documents_of, stretches_of

Result = TypeVar("Result")


class DamagedStoreError(SetphraseError):
    pass


@lru_cache(maxsize=2**14)
def _checksum_of(path: Location, version: object) -> str:
    """A process reads a file through only once, unless it has since been touched."""
    return checksum(mapped(path))


def _verified(path: Location, expected: str | None) -> pa.Buffer:
    version = path.stat().st_ctime_ns if isinstance(path, Path) else None
    if expected and _checksum_of(path, version) != expected:
        # So that a file that is then restored is read again.
        _checksum_of.cache_clear()
        downloaded.cache_clear()
        raise OSError("it doesn't match its checksum")
    return mapped(path)


@dataclass(frozen=True)
class Snapshot:
    path: Location
    manifest: Manifest

    @classmethod
    def latest(cls, path: Location) -> "Snapshot":
        return cls(path, Manifest.read(path))

    def pinned(self) -> AbstractContextManager[None]:
        """Meanwhile no writer deletes this commit's files."""
        return read_lock(marker_of(self.path, self.manifest))

    def load(self, file: str, parse: Callable[[pa.Buffer], Result]) -> Result:
        """Every file is read through this, which checks it first."""
        expected = self.manifest.checksums.get(file)
        try:
            try:
                return parse(_verified(self.path / file, expected))
            except OSError:
                if not (retired := retired_path(self.path, file)).exists():
                    raise
                return parse(_verified(retired, expected))
        except (OSError, pa.ArrowInvalid) as error:
            cause = getattr(error, "strerror", None) or error
            repair = f"To rebuild it, run: setphrase repair {self.path}"
            advice = RESTORE if file.startswith(PRIMARY_TABLES) else repair
            raise DamagedStoreError(f"Can't read {self.path / file}: {cause}. {advice}") from error

    def index(self, segment: Segment) -> Index:
        return self.load(file_of("index", segment.name), Index.map)

    def read(self, table: str, names: Sequence[str], columns: list[str] | None = None) -> pa.Table:
        """A column that a file of an earlier format lacks is null."""
        parts = [self.load(file_of(table, n), lambda b: _parquet(b).read(columns)) for n in names]
        empty = SCHEMAS[table].empty_table().select(columns or SCHEMAS[table].names)
        if parts and all(part.column_names == empty.column_names for part in parts):
            return pa.concat_tables(parts)
        return pa.concat_tables([empty, *parts], promote_options="default")

    def blocks(self, table: str, names: Sequence[str]) -> Iterator[pa.RecordBatch]:
        for name in names:
            yield from self.load(file_of(table, name), _parquet).iter_batches(2**20)

    def documents_in(self, segment: Segment) -> list[Document]:
        return documents_of(self.read("documents", [segment.name]))

    def stretches_in(self, segment: Segment) -> list[Stretch]:
        return stretches_of(self.read("sources", [segment.name]))

    def spans(self, columns: list[str] | None = None) -> pa.Table:
        return self.read("spans", [s.spans for s in self.manifest.segments if s.spans], columns)

    def counts(self, table: str) -> pa.Table:
        """A count table with a row for each key: the sum of every commit's changes."""
        rows = self.read(table, self.manifest.names_in(table))
        return rows if self.manifest.has_distinct_rows else summed(rows)

    @property
    def words(self) -> int:
        return sum(segment.words for segment in self.manifest.segments)

    @property
    def documents(self) -> int:
        return sum(segment.documents for segment in self.manifest.segments)


def _parquet(content: pa.Buffer) -> pq.ParquetFile:
    return pq.ParquetFile(pa.BufferReader(content))


def summed(rows: pa.Table, columns: int = 2) -> pa.Table:
    """A row for each key whose changes don't cancel. The last `columns` are the amounts."""
    if not len(rows):
        return rows
    keys, amounts = rows.column_names[:-columns], rows.column_names[-columns:]
    sums = rows.unify_dictionaries().group_by(keys).aggregate([(a, "sum") for a in amounts])
    sums = sums.select([*keys, *(f"{a}_sum" for a in amounts)]).rename_columns(keys + amounts)
    return sums.filter(reduce(pc.or_, (pc.not_equal(sums[amount], 0) for amount in amounts)))


def query(path: Location, ask: Callable[[Snapshot], Result]) -> Result:
    """Answer from one commit, however many follow it meanwhile."""
    while True:
        snapshot = Snapshot.latest(path)
        try:
            with (
                snapshot.pinned(),
                input_size(BYTES_PER_WORD * snapshot.words + snapshot.documents),
            ):
                return ask(snapshot)
        except DamagedStoreError as error:
            # A file may have been retired in the instant before the lock was taken.
            retired = snapshot.manifest.files() - Manifest.read(path).files()
            if not any(str(path / file) in str(error) for file in retired):
                raise
