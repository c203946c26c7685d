"""Records that could not become documents, kept beside the store."""

import json
from typing import IO

from setphrase.core.paths import Location
from setphrase.corpus.documents import BadRecord


class SetAside:
    """A file that is made only if a record comes. It replaces one of the same name."""

    def __init__(self, store: Location, name: str) -> None:
        self._store, self._name = store, name
        self._stream: IO[bytes] | None = None

    @property
    def is_empty(self) -> bool:
        return self._stream is None

    def add(self, record: BadRecord) -> None:
        if self._stream is None:
            (folder := self._store / "set-aside").mkdir(exist_ok=True)
            self._stream = (folder / f"{self._name}.jsonl").open("wb")
        fields = {name: value for name, value in record._asdict().items() if name != "is_warning"}
        self._stream.write(json.dumps(fields).encode() + b"\n")

    def __enter__(self) -> "SetAside":
        return self

    def __exit__(self, *error: object) -> None:
        if self._stream is not None:
            self._stream.close()
