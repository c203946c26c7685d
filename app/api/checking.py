"""Checks writing for near misses of known expressions."""

from collections.abc import Iterable

import pyarrow as pa

from setphrase.corpus.documents import Document, checked_text, in_batches
from setphrase.corpus.tokens.spelling import encodable
from setphrase.models.identifier.near_misses import NearMiss, shipped_checker

SCHEMA = pa.schema(
    {name: pa.int64() if name in ("start", "end") else pa.string() for name in NearMiss._fields}
)


def rows_of(misses: Iterable[NearMiss]) -> pa.RecordBatch:
    return pa.RecordBatch.from_pylist([miss._asdict() for miss in misses], SCHEMA)


def check(texts: str | Iterable[str]) -> pa.Table:
    """A row for each near miss in English text. Of several texts, `id` is the place from 1."""
    numbered = (
        [(None, texts)]
        if isinstance(texts, str) or not isinstance(texts, Iterable)
        else ((str(at), text) for at, text in enumerate(texts, 1))
    )
    documents = (Document(name, encodable(checked_text(text))) for name, text in numbered)
    found = (own for batch in in_batches(documents) for own in shipped_checker().check(batch))
    return pa.Table.from_batches([rows_of(miss for own in found for miss in own)])
