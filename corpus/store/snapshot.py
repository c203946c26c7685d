"""Reads a store as one commit left it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import reduce
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.files import whole_file
from setphrase.corpus.locations import Location, arrow_file, mapped
from setphrase.corpus.store.index import Index
from setphrase.corpus.store.manifest import Manifest, Segment, file_of
from setphrase.corpus.store.schemas import SCHEMAS

Result = TypeVar("Result")
_CACHE = "cache"


class DamagedStoreError(SetphraseError):
    pass


@dataclass(frozen=True)
class Snapshot:
    path: Location
    manifest: Manifest

    @classmethod
    def latest(cls, path: Location) -> "Snapshot":
        return cls(path, Manifest.read(path))

    @contextmanager
    def _opening(self, table: str, name: str) -> Iterator[Location]:
        path = self.path / file_of(table, name)
        try:
            yield path
        except (OSError, pa.ArrowInvalid) as error:
            raise DamagedStoreError(
                f"Can't read {path}: {error}. Restore it, or scan the corpus into a new store."
            ) from error

    def index(self, segment: Segment) -> Index:
        return self.parsed("index", segment.name, Index.map)

    def parsed(self, table: str, name: str, parse: Callable[[pa.Buffer], Result]) -> Result:
        with self._opening(table, name) as path:
            return parse(mapped(path))

    def read_cached(self, name: str) -> bytes:
        return (self.path / _CACHE / name).read_bytes()

    def write_cached(
        self, name: str, content: pa.Buffer, is_stale: Callable[[str], bool] = lambda name: False
    ) -> None:
        """Keep what can be worked out again, in place of any stale files."""
        # A store that can't be written to can still be asked.
        with suppress(OSError):
            (self.path / _CACHE).mkdir(exist_ok=True)
            for file in (self.path / _CACHE).iterdir():
                if is_stale(file.name):
                    file.unlink(missing_ok=True)
            with whole_file(self.path / _CACHE / name) as stream:
                stream.write(content)

    def read(self, table: str, names: Sequence[str], columns: list[str] | None = None) -> pa.Table:
        parts = []
        for name in names:
            with self._opening(table, name) as path, arrow_file(path, "rb") as file:
                parts.append(pq.ParquetFile(file).read(columns))
        empty = SCHEMAS[table].empty_table()
        return pa.concat_tables(parts or [empty.select(columns or empty.column_names)])

    def blocks(self, table: str, names: Sequence[str]) -> Iterator[pa.RecordBatch]:
        for name in names:
            with self._opening(table, name) as path, arrow_file(path, "rb") as file:
                yield from pq.ParquetFile(file).iter_batches(2**20)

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


def summed(rows: pa.Table, columns: int = 2) -> pa.Table:
    """A row for each key whose changes don't cancel. The last `columns` are the amounts."""
    if not len(rows):
        return rows
    keys, amounts = rows.column_names[:-columns], rows.column_names[-columns:]
    sums = rows.unify_dictionaries().group_by(keys).aggregate([(a, "sum") for a in amounts])
    sums = sums.select([*keys, *(f"{a}_sum" for a in amounts)]).rename_columns(keys + amounts)
    return sums.filter(reduce(pc.or_, (pc.not_equal(sums[amount], 0) for amount in amounts)))


def query(path: Location, ask: Callable[[Snapshot], Result]) -> Result:
    """Answer from one commit. Readers take no lock: if a writer retires a file, start again."""
    while True:
        snapshot = Snapshot.latest(path)
        try:
            return ask(snapshot)
        except DamagedStoreError:
            if Manifest.read(path).commit == snapshot.manifest.commit:
                raise
