"""Reads a store as one commit left it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from setphrase.core.arrays import Ints, offsets_of
from setphrase.core.compiled import input_size
from setphrase.core.errors import SetphraseError
from setphrase.core.files import checksum
from setphrase.core.locks import read_lock
from setphrase.core.paths import Location, downloaded, mapped
from setphrase.corpus.documents import BYTES_PER_WORD, Document
from setphrase.corpus.store.index import Index
from setphrase.corpus.store.manifest import PRIMARY_TABLES, RESTORE, Manifest, Segment, file_of
from setphrase.corpus.store.positions import Positions, StoredPositions
from setphrase.corpus.store.retirement import marker_of, retired_path
from setphrase.corpus.store.schemas import SCHEMAS, Stretch, documents_of, stretches_of

Result = TypeVar("Result")
# A larger store's positions are decoded into temporary files.
_WORDS_IN_MEMORY = 40_000_000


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


@lru_cache(maxsize=2)
def _positions_held(store: Location) -> dict[str, Positions]:
    """By file. Each commit and each query of a running program needs them again."""
    return {}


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
        """Checks the whole file first."""
        expected = self.manifest.checksums.get(file)
        return self._use(file, lambda path: parse(_verified(path, expected)))

    def _load_part(self, file: str, read: Callable[[pq.ParquetFile], Result]) -> Result:
        """From an object store, only the ranges that are read, which have their own checksums."""
        if isinstance(self.path, Path):
            return self.load(file, lambda content: read(_parquet(content)))

        def read_ranges(path: Any) -> Result:
            options = {"pre_buffer": True, "page_checksum_verification": True}
            with pq.ParquetFile(path.path.strip("/"), filesystem=path.fs.fs, **options) as opened:
                return read(opened)

        return self._use(file, read_ranges)

    def _use(self, file: str, use: Callable[[Location], Result]) -> Result:
        try:
            try:
                return use(self.path / file)
            except OSError:
                if not (retired := retired_path(self.path, file)).exists():
                    raise
                return use(retired)
        except (OSError, pa.ArrowInvalid) as error:
            cause = getattr(error, "strerror", None) or error
            repair = f"To rebuild it, run: setphrase repair {self.path}"
            advice = RESTORE if file.startswith(PRIMARY_TABLES) else repair
            raise DamagedStoreError(f"Can't read {self.path / file}: {cause}. {advice}") from error

    def index(self, segment: Segment) -> Index:
        positions = partial(self._positions, file_of("positions", segment.name))
        return self.load(file_of("index", segment.name), lambda own: Index.map(own, positions))

    def _positions(self, file: str, vocabulary: pa.StringArray, rows: int) -> Positions:
        def read(column: str, groups: list[int]) -> pa.ChunkedArray:
            table = self._load_part(file, lambda own: own.read_row_groups(groups, [column], False))
            return table[0]

        if positions := (held := _positions_held(self.path)).get(file):
            if isinstance(self.path, Path):
                # Damage should show now, and not only in the next process.
                self.load(file, len)
            return positions
        for gone in {*held} - self.manifest.checksums.keys():
            held.pop(gone, None)
        # A copy, as a file that is mapped can't be retired on Windows.
        words, spills = pa.concat_arrays([vocabulary]), self.words > _WORDS_IN_MEMORY
        return held.setdefault(file, StoredPositions(read, words, rows, spills=spills))

    def take_documents(self, segment: Segment, rows: Ints, columns: list[str]) -> pa.Table:
        """Reads only the row groups that hold them."""
        # A file of format 1 has one row group, no checksums of its own, and fewer columns.
        if not (segment.has_positions and len(rows)):
            return self.read("documents", [segment.name] if len(rows) else [], columns).take(rows)

        def take(file: pq.ParquetFile) -> pa.Table:
            sizes = np.array(
                [file.metadata.row_group(n).num_rows for n in range(file.num_row_groups)]
            )
            offsets = offsets_of(sizes)
            owners = np.searchsorted(offsets, rows, "right") - 1
            is_read = np.bincount(owners, minlength=len(sizes)) > 0
            places = rows + (offsets_of(sizes * is_read) - offsets)[owners]
            return file.read_row_groups(np.flatnonzero(is_read).tolist(), columns).take(places)

        return self._load_part(file_of("documents", segment.name), take)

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
