"""Keeps a store's inventory beside it, so that only the first question after a commit waits."""

import hashlib
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

import pyarrow as pa

from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.crew import Crew
from setphrase.models.peers import ALONE, Peers, together
from setphrase.models.phrases.corpus import Corpus

# Raised whenever the same store would get other rows.
_VERSION = 1


def default_min_count(words: int) -> int:
    """Five, but two in a small corpus and three per million words in a large one."""
    return 2 if words < 100_000 else max(5, 3 * words // 1_000_000)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _build(peers: Peers, job: tuple[Snapshot, int | None, str | None]) -> pa.Table:
    from setphrase.models.phrases.inventory import build_inventory

    snapshot, min_count, group = job
    corpus = Corpus(snapshot, group, peers)
    return build_inventory(corpus, min_count or default_min_count(corpus.words))


def inventory_of(
    snapshot: Snapshot,
    min_count: int | None = None,
    group: str | None = None,
    start_crew: Callable[[], AbstractContextManager[Crew]] | None = None,
) -> pa.Table:
    """Unsorted, and of every kind. If it has to be made, a crew can share the work."""
    segments = [(segment.name, segment.spans) for segment in snapshot.manifest.segments]
    commit = _digest(repr((_VERSION, segments)))
    name = f"phrases-{commit}-{_digest(repr((min_count, group)))}.arrow"
    with suppress(OSError, pa.ArrowInvalid):
        return pa.ipc.open_file(snapshot.read_cached(name)).read_all()
    if start_crew:
        with start_crew() as crew:
            table = together(crew, _build, (snapshot, min_count, group))
    else:
        table = _build(ALONE, (snapshot, min_count, group))
    with pa.ipc.new_file(sink := pa.BufferOutputStream(), table.schema) as file:
        file.write(table)
    snapshot.write_cached(
        name, sink.getvalue(), lambda old: old.startswith("phrases-") and commit not in old
    )
    return table
