"""A store that takes in batch after batch without end, and stays current and compact."""

import time
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from setphrase.corpus.locations import Location
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.store.writer import Writer
from setphrase.models.counts.commit import commit_batch, expire
from setphrase.models.counts.compaction import compact
from setphrase.models.counts.intake import Batch
from setphrase.models.crew import Crew
from setphrase.models.identifier.store_spans import label_segments
from setphrase.models.phrases.selection import Selection
from setphrase.models.phrases.trends import NoBaselineError, find_trends
from setphrase.models.upkeep import catch_up, model_for, unlabelled

# Removing text rewrites its segments, so it is done only this many times in a retention period.
_EXPIRIES = 20


@dataclass(kw_only=True)
class LiveStore:
    writer: Writer
    crew: Crew
    batch_size: int
    label: bool
    model: Location | None
    embed: bool
    # Seconds.
    retain: float | None
    announced: set[str] = field(default_factory=set)
    _next_expiry: float = 0
    _tended: Snapshot | None = None

    def take_in(self, batch: Batch) -> None:
        """An empty batch still lets old text age out."""
        writer, crew = self.writer, self.crew
        if batch.offsets.items() - writer.snapshot.manifest.offsets.items():
            commit_batch(writer, crew, batch, self.batch_size)
        if self.retain and time.time() >= self._next_expiry:
            expire(
                writer, crew, datetime.now(UTC) - timedelta(seconds=self.retain), self.batch_size
            )
            self._next_expiry = time.time() + self.retain / _EXPIRIES
        if writer.snapshot is not self._tended:
            self._tended = writer.snapshot
            self._tend()

    def _tend(self) -> None:
        writer, crew = self.writer, self.crew
        catch_up(writer, lambda: crew, embed=self.embed)
        segments = unlabelled(writer) if self.label else []
        if segments and (labeller := model_for(self.model, writer.snapshot.manifest.settings)):
            label_segments(writer, crew, segments, *labeller, lambda amount: None)
        compact(writer, crew)

    def unannounced_trends(self) -> list[dict[str, Any]]:
        """A phrase is announced again only after it has stopped being a trend."""
        try:
            table = self.crew.call(find_trends, self.writer.snapshot)
        except NoBaselineError:
            return []
        rows = Selection().apply(table).to_pylist()
        self.announced &= {row["phrase"] for row in rows}
        return [row for row in rows if row["phrase"] not in self.announced]
