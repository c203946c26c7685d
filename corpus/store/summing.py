"""Sums a count table's changes without holding them all."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa

from setphrase.core.executor import report_progress
from setphrase.core.hashing import buckets_of
from setphrase.corpus.store.manifest import Run
from setphrase.corpus.store.schemas import SCHEMAS
from setphrase.corpus.store.snapshot import Snapshot, summed

_ROWS_AT_ONCE = 3_000_000


def summed_in_parts(snapshot: Snapshot, table: str, runs: Sequence[Run]) -> Iterator[pa.Table]:
    """Rows that are equal in their first column are in one part."""
    buckets = 1 + sum(run.rows for run in runs) // _ROWS_AT_ONCE
    with tempfile.TemporaryDirectory(prefix="setphrase-") as folder:
        blocks = snapshot.blocks(table, [name for run in runs for name in run.names_in(table)])
        yield from map(summed, _bucketed(table, blocks, buckets, Path(folder)))


def _bucketed(
    table: str, blocks: Iterator[pa.RecordBatch], buckets: int, folder: Path
) -> Iterator[pa.Table]:
    """Spills rows to disk by the hash of their first column, and gives them a bucket at a time."""
    with ExitStack() as stack:
        spills = [
            stack.enter_context(pa.ipc.new_stream(str(folder / str(bucket)), SCHEMAS[table]))
            for bucket in range(buckets)
        ]
        for block in blocks:
            report_progress(len(block))
            keys = block[0].dictionary_encode()
            owners = buckets_of(keys.dictionary, buckets)[keys.indices.to_numpy()]
            for bucket, spill in enumerate(spills):
                spill.write_batch(block.filter(owners == bucket))
    for bucket in range(buckets):
        report_progress(0)
        with pa.ipc.open_stream(str(folder / str(bucket))) as spill:
            yield spill.read_all()
