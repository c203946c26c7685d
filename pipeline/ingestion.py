"""A store that takes in batch after batch without end, and stays current and compact."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import accumulate
from typing import Any

from setphrase.analysis.phrases.selection import Selection
from setphrase.analysis.trends import NoBaselineError, find_trends
from setphrase.core.communicator import AbortedError
from setphrase.core.executor import Executor, progress_listener
from setphrase.core.paths import Location
from setphrase.corpus.documents import BYTES_PER_WORD
from setphrase.corpus.store.manifest import Segment
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.writer import Writer
from setphrase.pipeline.batch import Batch
from setphrase.pipeline.commit import commit_batch
from setphrase.pipeline.compaction import compact, merge_runs, mergeable_runs, replace_runs
from setphrase.pipeline.labelling import annotate_segments, label_segment, label_segments, model_for
from setphrase.pipeline.particles import move_particles, unembedded
from setphrase.pipeline.recount import recount_ngrams

# Removing text rewrites its segments, so it is done only this many times in a retention period.
_EXPIRIES = 20


@dataclass(kw_only=True)
class LiveStore:
    """What would hold up a commit for long is its backlog, which a thread works through: merging
    large runs, and labelling what was in the store before.
    """

    writer: Writer
    executor: Executor
    batch_size: int
    label: bool
    model: Location | None
    embed: bool
    # Seconds.
    retain: float | None
    announced: set[str] = field(default_factory=set)
    _next_expiry: float = 0
    _maintained: Snapshot | None = None
    _pool: ThreadPoolExecutor = field(default_factory=partial(ThreadPoolExecutor, 1, "backlog"))
    # It gives a function that commits what it has staged.
    _backlog: Future[Callable[[], None]] | None = None
    _is_closing: bool = False

    def take_in(self, batch: Batch) -> None:
        """An empty batch still lets old text age out, and the backlog move on."""
        writer, executor = self.writer, self.executor
        commit_batch(writer, executor, batch, self.batch_size)
        if self.retain and time.time() >= self._next_expiry:
            before = datetime.now(UTC) - timedelta(seconds=self.retain)
            commit_batch(writer, executor, Batch(), self.batch_size, before=before)
            self._next_expiry = time.time() + self.retain / _EXPIRIES
        if self._backlog and self._backlog.done():
            self._backlog.result()()
            self._backlog = self._maintained = None
        if writer.snapshot is not self._maintained:
            self._maintained = writer.snapshot
            self._maintain()

    @property
    def is_current(self) -> bool:
        """Whether all of its text has been labelled and embedded, as far as was asked."""
        return not (self._unlabelled()[0] or unembedded(self.writer.manifest, start=self.embed))

    def _unlabelled(self) -> tuple[list[Segment], Any]:
        manifest = self.writer.manifest
        segments = [s for s in manifest.segments if self.label and not (s.model and s.tokens)]
        model = model_for(self.model, manifest.settings) if segments else None
        return segments if model else [], model

    def _within_a_batch(self, segments: list[Segment]) -> list[Segment]:
        """The newest, up to about as much text as one commit has."""
        sizes = accumulate(BYTES_PER_WORD * segment.words for segment in reversed(segments))
        return segments[sum(size > 2 * self.batch_size for size in sizes) :]

    def _maintain(self) -> None:
        writer, executor = self.writer, self.executor
        recount_ngrams(writer, executor)
        waiting = unembedded(writer.manifest, start=self.embed)
        # Each step goes on from the last, so older text can't be left to the thread.
        move_particles(writer, executor, self._within_a_batch(waiting) or waiting[-1:])
        segments, model = self._unlabelled()
        label_segments(writer, executor, model, self._within_a_batch(segments))
        if self.label and (writer.manifest.spacy or not model):
            annotate_segments(writer, executor, label=True)
        compact(writer, executor)
        if not self._backlog:
            self._backlog = self._start_backlog()

    def _start_backlog(self) -> Future[Callable[[], None]] | None:
        writer, snapshot, (segments, model) = self.writer, self.writer.snapshot, self._unlabelled()
        if not (segments or (runs := mergeable_runs(snapshot.manifest, large=True))):
            return None
        # Taken now, since the next commit may come before the thread starts.
        (pin := ExitStack()).enter_context(snapshot.pinned())

        def work() -> Callable[[], None]:
            progress_listener.set(self._check_wanted)
            with pin:
                if not segments:
                    merged = merge_runs(snapshot, writer.staging, runs)
                    return partial(replace_runs, writer, runs, merged)
                done = label_segment(snapshot, writer.staging, model, segments[0])
            return lambda: writer.update_segments(
                [
                    segment.with_labels(done)
                    for segment in writer.manifest.segments
                    if segment.name == done.name
                ]
            )

        return self._pool.submit(work)

    def _check_wanted(self, amount: float) -> None:
        if self._is_closing:
            raise AbortedError

    def close(self) -> None:
        """The next writer takes up what is left of the backlog."""
        self._is_closing = True
        self._pool.shutdown()

    def unannounced_trends(self) -> list[dict[str, Any]]:
        """A phrase is announced again only after it has stopped being a trend."""
        try:
            [table] = self.executor.map(find_trends, [self.writer.snapshot])
        except NoBaselineError:
            return []
        rows = Selection().apply(table).to_pylist()
        self.announced &= {row["phrase"] for row in rows}
        return [row for row in rows if row["phrase"] not in self.announced]
