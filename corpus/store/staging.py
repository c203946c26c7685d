"""Where workers write. Nothing there is part of the store until a commit moves it."""

import shutil
import tempfile
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from setphrase.core.files import checksum, sync
from setphrase.core.paths import Location, mapped
from setphrase.corpus.store.index import Index
from setphrase.corpus.store.manifest import Segment, file_of
from setphrase.corpus.store.positions import GROUP_ROWS
from setphrase.corpus.store.schemas import SCHEMAS, Stretch, table_of, trimmed

_LAYOUT = ("starts", "lengths", "cases")
_SPLIT, _DELTAS = "BYTE_STREAM_SPLIT", "DELTA_BINARY_PACKED"
_DEFAULTS = {
    "use_dictionary": False,
    "compression": "zstd",
    "write_statistics": False,
    "dictionary_pagesize_limit": 2**30,
    "write_batch_size": 2**14,
}
# For each column, the encoding that is smallest among the quick ones.
_OPTIONS: dict[str, dict[str, Any]] = {
    "documents": {"write_page_checksum": True},
    "tokens": {
        "use_dictionary": ["word", "lemma", "pos", "head", "relation", "tag"],
        "column_encoding": dict.fromkeys(["document", "number", "start", "end"], _DELTAS),
    },
    "pairs": {
        "use_dictionary": ["first", "second"],
        "column_encoding": {"count": _SPLIT, "weight_2520": _SPLIT},
        "max_rows_per_page": 2**17,
    },
    "positions": {
        "use_dictionary": ["tokens"],
        "column_encoding": {"suffixes": _DELTAS} | dict.fromkeys(_LAYOUT, _SPLIT),
        "compression": {"tokens": "none", "suffixes": "none"} | dict.fromkeys(_LAYOUT, "zstd"),
        "write_page_checksum": True,
    },
}
_GROUP_ROWS = {"tokens": 2**26, "positions": GROUP_ROWS}
# A concordance reads only the row groups that hold its lines.
_DOCUMENT_GROUP_BYTES = 2**21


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
        options, rows = _DEFAULTS | _OPTIONS.get(table, {}), 0
        with (
            self.create(table, name) as sink,
            pq.ParquetWriter(sink, SCHEMAS[table], **options) as writer,
        ):
            for part in parts:
                size = _GROUP_ROWS.get(table, 2**23)
                if table == "documents":
                    size = 1 + len(part) * _DOCUMENT_GROUP_BYTES // (1 + part.nbytes)
                writer.write_table(part, row_group_size=size)
                rows += len(part)
        return rows

    def write_labels(self, table: str, name: str, rows: pa.Table) -> None:
        """With one dictionary for a column, which holds no word of a text that has left."""
        self.write(table, name, [trimmed(rows.unify_dictionaries())] if len(rows) else [])

    def write_segment(self, name: str, index: Index, stretches: list[Stretch]) -> Segment:
        """All but its documents."""
        with self.create("index", name) as sink:
            index.write(sink)
        self.write("positions", name, [index.positions.table(index.vocabulary)])
        self.write("sources", name, [table_of("sources", stretches)])
        return Segment(name, len(index.document_offsets) - 1, index.words, has_positions=True)
