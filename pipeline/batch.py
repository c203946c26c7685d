"""What one commit adds to a store."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from setphrase.core.arrays import even_cuts, offsets_of
from setphrase.corpus.documents import DOCUMENT_OVERHEAD, Document
from setphrase.corpus.store.schemas import Stretch
from setphrase.corpus.store.staging import Staging
from setphrase.pipeline.parallel_reading import StagedRows, read_staged

_SAMPLE_SIZE, _SAMPLED, _SAMPLED_RUNS = 20_000, 100, 4


class Shard(NamedTuple):
    """One rank's part of a batch: documents, or runs of staged ones."""

    documents: list[Document]
    staged: list[StagedRows]
    stretches: list[Stretch]


@dataclass
class Batch:
    # It has one or the other.
    documents: list[Document] = field(default_factory=list)
    staged: list[StagedRows] = field(default_factory=list)
    # They list the documents in order.
    stretches: list[Stretch] = field(default_factory=list)
    # Sources whose earlier documents must go.
    replaced: set[str] = field(default_factory=set)
    # How far the documents take each partition of a topic.
    offsets: dict[str, int] = field(default_factory=dict)
    topic_ids: dict[str, str] = field(default_factory=dict)
    size: int = 0

    def __len__(self) -> int:
        return len(self.documents) + sum(run.rows for run in self.staged)

    def add(self, record: Document | StagedRows) -> None:
        if isinstance(record, Document):
            self.documents.append(record)
            self.size += len(record.text) + DOCUMENT_OVERHEAD
        else:
            self.staged.append(record)
            self.size += record.size

    def sample(self, staging: Staging) -> str:
        """Some of its text, from all over."""
        texts = [d.text for d in self.documents[:: 1 + len(self.documents) // _SAMPLED]]
        for run in self.staged[:: 1 + len(self.staged) // _SAMPLED_RUNS]:
            texts += read_staged(staging, [run])["text"][: _SAMPLED // _SAMPLED_RUNS].to_pylist()
        size = _SAMPLE_SIZE // max(1, len(texts))
        return " ".join(text[max(0, len(text) - size) // 2 :][:size] for text in texts)

    def divide(self, shards: int) -> Iterator[Shard]:
        """Consecutive parts with about as much text in each."""
        sizes = [run.size for run in self.staged] or [len(d.text) + 1 for d in self.documents]
        firsts = offsets_of(np.array([run.rows for run in self.staged] or [1] * len(sizes), int))
        bases = list(accumulate((stretch.documents for stretch in self.stretches), initial=0))
        for low, high in pairwise(even_cuts(sizes, shards)):
            start, end = int(firsts[low]), int(firsts[high])
            parts = (
                whole.between(start - base, end - base)
                for whole, base in zip(self.stretches, bases, strict=False)
                if start < base + whole.documents and base < end
            )
            stretches = [part for part in parts if part.documents]
            yield Shard(self.documents[low:high], self.staged[low:high], stretches)
