"""The columns of a store's Parquet tables, and documents to and from theirs."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from setphrase.corpus.documents import Document

_WORD = pa.dictionary(pa.int32(), pa.string())
_COUNTS = {"count": pa.int64(), "documents": pa.int64()}

SCHEMAS = {
    "words": pa.schema({"word": pa.string(), **_COUNTS}),
    "ngrams": pa.schema({"phrase": pa.string(), "n": pa.int8(), **_COUNTS}),
    "pairs": pa.schema(
        {"first": _WORD, "second": _WORD, "count": pa.int64(), "weight_2520": pa.int64()}
    ),
    "documents": pa.schema(
        {
            "id": pa.string(),
            "text": pa.large_string(),
            "time": pa.timestamp("us", "UTC"),
            "group": pa.string(),
            "conll": pa.large_string(),
        }
    ),
    "sources": pa.schema(
        {
            "source": pa.string(),
            "digest": pa.string(),
            "first": pa.int64(),
            "documents": pa.int64(),
            "is_last": pa.bool_(),
        }
    ),
    "spans": pa.schema(
        {
            "document": pa.int64(),
            "id": pa.string(),
            "start": pa.int32(),
            "end": pa.int32(),
            "parts": pa.list_(pa.list_(pa.int32())),
            "phrase": pa.string(),
            "kind": pa.string(),
            "score": pa.float64(),
            "source": pa.string(),
            "function": pa.string(),
            "words": pa.string(),
        }
    ),
}


class Stretch(NamedTuple):
    """Consecutive documents of one source. A segment's stretches list its documents in order."""

    source: str
    digest: str
    # How many of the source's documents come before.
    first: int
    documents: int
    is_last: bool

    @classmethod
    def of_topic(cls, topic: str, documents: int) -> "Stretch":
        return cls(f"topic:{topic}", "", 0, documents, True)

    @property
    def is_of_topic(self) -> bool:
        return self.source.startswith("topic:")

    def between(self, start: int, end: int) -> "Stretch":
        """Those of its documents whose numbers within it lie in this range."""
        start, last = max(0, start), min(end, self.documents)
        is_last = self.is_last and end >= self.documents
        return Stretch(self.source, self.digest, self.first + start, last - start, is_last)


def table_of(name: str, rows: Sequence[tuple[object, ...]]) -> pa.Table:
    schema = SCHEMAS[name]
    columns = list(zip(*rows, strict=True)) or [()] * len(schema)
    return pa.table(list(map(pa.array, columns, schema.types)), schema=schema)


def documents_of(table: pa.Table) -> list[Document]:
    return list(map(Document, *(column.to_pylist() for column in table.columns)))


def stretches_of(table: pa.Table) -> list[Stretch]:
    return list(map(Stretch, *(column.to_pylist() for column in table.columns)))
