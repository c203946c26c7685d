"""Results that can be worked out again, kept in the store's `cache` folder."""

from contextlib import suppress
from typing import NamedTuple

import pyarrow as pa

from setphrase.core.files import checksum, whole_file
from setphrase.core.paths import Location, files_in

_FOLDER = "cache"
_CHECKSUM_LENGTH = len(checksum(b""))


def _digest(value: object) -> str:
    return checksum(repr(value).encode(errors="replace"))


class CacheEntry(NamedTuple):
    store: Location
    kind: str
    # Saving an entry deletes those of its kind that have another version.
    version: object
    key: object = None

    @property
    def _path(self) -> Location:
        return self.store / _FOLDER / f"{self.kind}-{_digest(self.version)}-{_digest(self.key)}"

    def load(self) -> pa.Table | None:
        """None if it is absent or damaged."""
        with suppress(OSError):
            content = self._path.read_bytes()
            table = memoryview(content)[:-_CHECKSUM_LENGTH]
            if content.endswith(checksum(table).encode()):
                return pa.ipc.open_stream(table).read_all()
        return None

    def save(self, table: pa.Table) -> None:
        with pa.ipc.new_stream(sink := pa.BufferOutputStream(), table.schema) as writer:
            writer.write(table)
        content = sink.getvalue()
        # A store that can't be written to can still be asked.
        with suppress(OSError):
            self._path.parent.mkdir(exist_ok=True)
            self.delete_stale()
            with whole_file(self._path) as stream:
                stream.write(content)
                stream.write(checksum(content).encode())

    def delete_stale(self) -> None:
        for file in files_in(self._path.parent):
            if file.name.startswith(f"{self.kind}-") and _digest(self.version) not in file.name:
                file.unlink(missing_ok=True)
