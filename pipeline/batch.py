"""What one commit adds to a store."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

from setphrase.core.arrays import even_cuts
from setphrase.corpus.documents import DOCUMENT_OVERHEAD, Document
from setphrase.corpus.store.schemas import Stretch
from setphrase.corpus.store.staging import Staging
from setphrase.pipeline.parallel_reading import StagedRows, table_from

_SAMPLE_SIZE, _SAMPLED, _SAMPLED_RUNS = 20_000, 100, 4


class Shard(NamedTuple):
    """One rank's part of a batch."""

    records: list[Document | StagedRows]
    stretches: list[Stretch]


@dataclass
class Batch:
    records: list[Document | StagedRows] = field(default_factory=list)
    # They list the documents in order.
    stretches: list[Stretch] = field(default_factory=list)
    # Sources whose earlier documents must go.
    replaced: set[str] = field(default_factory=set)
    # How far the documents take each partition of a topic.
    offsets: dict[str, int] = field(default_factory=dict)
    topic_ids: dict[str, str] = field(default_factory=dict)
    size: int = 0
    _sizes: list[int] = field(default_factory=list)
    # How many documents come before each record, and after the last.
    _firsts: list[int] = field(default_factory=lambda: [0])

    def __len__(self) -> int:
        return self._firsts[-1]

    def add(self, record: Document | StagedRows) -> None:
        if isinstance(record, Document):
            rows, size = 1, len(record.text) + DOCUMENT_OVERHEAD
        else:
            rows, size = record.rows, record.size
        self.records.append(record)
        self._sizes.append(size + 1)
        self._firsts.append(self._firsts[-1] + rows)
        self.size += size

    @property
    def staged_files(self) -> list[str]:
        files = (record.file for record in self.records if isinstance(record, StagedRows))
        return list(dict.fromkeys(file for file in files if isinstance(file, str)))

    def sample(self, staging: Staging) -> str:
        """Some of its text, from all over."""
        most = _SAMPLED_RUNS if len(self) > len(self.records) else _SAMPLED
        texts = []
        for record in self.records[:: 1 + len(self.records) // most]:
            if isinstance(record, Document):
                texts.append(record.text)
            else:
                texts += table_from(staging, [record])["text"][: _SAMPLED // most].to_pylist()
        size = _SAMPLE_SIZE // max(1, len(texts))
        starts = (max(0, len(text) - size) // 2 for text in texts)
        return " ".join(text[at : at + size] for text, at in zip(texts, starts, strict=True))

    def divide(self, shards: int) -> Iterator[Shard]:
        """Consecutive parts with about as much text in each."""
        whole = [stretch for stretch in self.stretches if stretch.documents]
        bases = list(accumulate((stretch.documents for stretch in whole), initial=0))
        for low, high in pairwise(even_cuts(self._sizes, shards)):
            start, end = self._firsts[low], self._firsts[high]
            first, last = bisect_right(bases, start) - 1, bisect_left(bases, end)
            own = whole[first:last] if start < end else []
            for at in {0, len(own) - 1} if own else ():
                own[at] = own[at].between(start - bases[first + at], end - bases[first + at])
            yield Shard(self.records[low:high], own)
