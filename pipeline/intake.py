"""Reads what is new in a scan's sources, in batches that become one commit each."""

from collections.abc import Callable, Iterator, Sequence

from setphrase.corpus.documents import BadRecord
from setphrase.corpus.reading.sources import Source
from setphrase.corpus.store.schemas import Stretch
from setphrase.corpus.store.set_aside import SetAside
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.pipeline.batch import Batch
from setphrase.pipeline.local_reading import LocalReader
from setphrase.pipeline.parallel_reading import ParallelReader, StagedRows
from setphrase.pipeline.stored_sources import ReadingPlan, StoredSources


class Intake:
    def __init__(self, snapshot: Snapshot, on_bad_record: Callable[[BadRecord], None]) -> None:
        self._on_bad_record, self._store = on_bad_record, snapshot.path
        self._stored = StoredSources(snapshot)
        self.unchanged_files = self.replaced_files = self.moved_files = 0
        self.added_documents = self.bad_records = self.skipped_bytes = 0

    def batches(
        self, sources: Sequence[Source], reader: LocalReader | ParallelReader, batch_size: int
    ) -> Iterator[Batch]:
        plans = self._stored.plan(sources, map(reader.digest, sources))
        unread = [plan for plan in plans if not plan.is_stored]
        self.unchanged_files = len(plans) - len(unread)
        self.skipped_bytes = sum(plan.source.size for plan in plans if plan.is_stored)
        batch = Batch()
        for plan, records in zip(unread, reader.read([p.source for p in unread]), strict=True):
            key, digest, done = plan.source.key, plan.digest, plan.documents_stored
            # If a file breaks off, the cause may pass, so the next scan must try its rest again.
            number, is_whole = 0, True
            with SetAside(self._store, digest or "unreadable") as set_aside:
                for record in records:
                    if isinstance(record, BadRecord):
                        self._on_bad_record(record)
                        if record.is_warning:
                            continue
                        self.bad_records += 1
                        set_aside.add(record)
                        if not (is_whole := record.line is not None):
                            break
                        continue
                    before = number
                    number += record.rows if isinstance(record, StagedRows) else 1
                    if number <= done:
                        continue
                    if before < done and isinstance(record, StagedRows):
                        record, before = record.after(done - before), done
                    if batch.size >= batch_size:
                        batch.stretches.append(Stretch(key, digest, done, before - done, False))
                        yield batch
                        batch, done = Batch(), before
                    if plan.replaces and not before:
                        self._replace(plan, batch)
                    batch.add(record)
            batch.stretches.append(Stretch(key, digest, done, max(0, number - done), is_whole))
            self.added_documents += 0 if plan.has_moved else max(0, number - plan.documents_stored)
            # A file that has become unreadable keeps its documents; one that is now empty doesn't.
            if plan.replaces and not number and set_aside.is_empty:
                self._replace(plan, batch)
        if len(batch) or batch.replaced:
            yield batch

    def _replace(self, plan: ReadingPlan, batch: Batch) -> None:
        batch.replaced.update(plan.replaces)
        self.moved_files += plan.has_moved
        self.replaced_files += not plan.has_moved
