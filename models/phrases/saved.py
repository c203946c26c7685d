"""Keeps a store's inventory beside it, so that only the first question after a commit waits."""

import hashlib
from contextlib import suppress

import pyarrow as pa

from setphrase.corpus.files import whole_file
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.phrases.corpus import Corpus

# Raised whenever the same store would get other rows.
_VERSION = 1
_FOLDER = "cache"


def default_min_count(words: int) -> int:
    """Five, but two in a small corpus and three per million words in a large one."""
    return 2 if words < 100_000 else max(5, 3 * words // 1_000_000)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def inventory_of(
    snapshot: Snapshot, min_count: int | None = None, group: str | None = None
) -> pa.Table:
    """Unsorted, and of every kind."""
    commit = _digest(f"{_VERSION} {snapshot.manifest.to_json()}")
    path = snapshot.path / _FOLDER / f"phrases-{commit}-{_digest(repr((min_count, group)))}.arrow"
    with suppress(OSError, pa.ArrowInvalid), pa.ipc.open_file(path) as file:
        return file.read_all()
    from setphrase.models.phrases.inventory import build_inventory

    corpus = Corpus(snapshot, group)
    table = build_inventory(corpus, min_count or default_min_count(corpus.words))
    # A store that can't be written to can still be asked.
    with suppress(OSError):
        path.parent.mkdir(exist_ok=True)
        for stale in path.parent.glob("phrases-*"):
            if commit not in stale.name:
                stale.unlink(missing_ok=True)
        with whole_file(path) as stream, pa.ipc.new_file(stream, table.schema) as file:
            file.write(table)
    return table
