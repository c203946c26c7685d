"""Where workers write. Nothing there is part of the store until a commit moves it."""

import shutil
import tempfile
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from setphrase.core.files import checksum, sync
from setphrase.core.paths import Location, mapped
from setphrase.corpus.store.index import Index
from setphrase.corpus.store.manifest import Segment, file_of
from setphrase.corpus.store.schemas import SCHEMAS, Stretch, table_of, trimmed

_OPTIONS = {"use_dictionary": False, "compression": "lz4"}
_TOKEN_OPTIONS = {
    "use_dictionary": ["word", "lemma", "pos", "head", "relation", "tag"],
    "column_encoding": dict.fromkeys(["document", "number", "start", "end"], "DELTA_BINARY_PACKED"),
    "compression": "zstd",
    "dictionary_pagesize_limit": 2**30,
    "write_batch_size": 2**14,
}
_PAIR_OPTIONS = {
    "use_dictionary": ["first", "second"],
    "column_encoding": {"count": "DELTA_BINARY_PACKED", "weight_2520": "DELTA_BINARY_PACKED"},
    "compression": "none",
    "dictionary_pagesize_limit": 2**30,
    "write_batch_size": 2**14,
}


def new_name() -> str:
    return uuid.uuid4().hex


def _sync_early(path: Location) -> None:
    """Lets the disk work while counting goes on. The commit syncs again, and reports errors."""
    with suppress(OSError):
        sync(path)


@dataclass(frozen=True)
class Staging:
    """A finished file's name ends with its checksum, which is how the writer learns that."""

    folder: Location

    @contextmanager
    def create(self, table: str, name: str) -> Iterator[pa.NativeFile]:
        is_local = isinstance(self.folder, Path)
        draft = Path(str(self.folder) if is_local else tempfile.gettempdir()) / new_name()
        try:
            with pa.OSFile(str(draft), "wb") as sink:
                yield sink
            path = self.folder / f"{file_of(table, name)}.{checksum(mapped(draft))}".replace(
                "/", "-"
            )
            if is_local:
                draft.replace(str(path))
                threading.Thread(target=_sync_early, args=[path], daemon=True).start()
            else:
                with draft.open("rb") as source, path.open("wb") as target:
                    shutil.copyfileobj(source, target, 2**24)
        finally:
            if draft.exists():
                draft.unlink()

    def finished(self) -> dict[str, tuple[Location, str]]:
        """Each file's place here and its checksum, by its path in the store."""
        names = ((path, *path.name.rpartition(".")) for path in self.folder.iterdir())
        return {file.replace("-", "/"): (path, digest) for path, file, _, digest in names}

    def write(self, table: str, name: str, parts: Iterable[pa.Table]) -> int:
        """Returns the number of rows."""
        options, rows = {"pairs": _PAIR_OPTIONS, "tokens": _TOKEN_OPTIONS}.get(table, _OPTIONS), 0
        with (
            self.create(table, name) as sink,
            pq.ParquetWriter(sink, SCHEMAS[table], write_statistics=False, **options) as writer,
        ):
            for part in parts:
                writer.write_table(part, row_group_size=2**26 if table == "tokens" else 2**22)
                rows += len(part)
        return rows

    def write_labels(self, table: str, name: str, rows: pa.Table) -> None:
        """With one dictionary for a column, which holds no word of a text that has left."""
        self.write(table, name, [trimmed(rows.unify_dictionaries())] if len(rows) else [])

    def write_segment(self, name: str, index: Index, stretches: list[Stretch]) -> Segment:
        """All but its documents."""
        with self.create("index", name) as sink:
            index.write(sink)
        self.write("sources", name, [table_of("sources", stretches)])
        return Segment(name, len(index.document_offsets) - 1, len(index.suffixes))
