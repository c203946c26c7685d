"""The columns of a store's Parquet tables, and documents to and from theirs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from setphrase.core.arrays import Ints, owners_of
from setphrase.corpus.annotation import Annotation, Layer
from setphrase.corpus.documents import Document
from setphrase.corpus.store import positions
from setphrase.corpus.tokens.batch import Tokens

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
            "metadata": pa.map_(pa.string(), pa.string()),
        }
    ),
    "positions": positions.SCHEMA,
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
    "tokens": pa.schema(
        {
            **dict.fromkeys(["document", "number", "start", "end"], pa.int32()),
            **dict.fromkeys(["word", "lemma", "pos"], _WORD),
            "head": pa.int32(),
            "relation": _WORD,
            "tag": _WORD,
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


def tokens_table(tokens: Tokens, annotation: Annotation, first_document: int = 0) -> pa.Table:
    offsets = tokens.sentence_offsets

    def encoded(layer: Layer) -> pa.DictionaryArray:
        return pa.array(layer.values, pa.string()).dictionary_encode().take(layer.ids)

    columns = [
        first_document + owners_of(offsets[tokens.document_offsets]),
        np.arange(1, offsets[-1] + 1) - offsets[owners_of(offsets)],
        tokens.starts,
        tokens.ends,
        *map(encoded, (Layer(tokens.forms, tokens.form_ids), *annotation[:2])),
        annotation.heads,
        encoded(annotation.relations),
        encoded(annotation.own_tags),
    ]
    return pa.table(columns, schema=SCHEMAS["tokens"])


def renumbered(labels: pa.Table, documents: Ints) -> pa.Table:
    return labels.set_column(0, labels.field(0), pa.array(documents, labels.field(0).type))


def documents_of(table: pa.Table) -> list[Document]:
    columns = (column.to_pylist(maps_as_pydicts="strict") for column in table.columns)
    return list(map(Document, *columns))


def stretches_of(table: pa.Table) -> list[Stretch]:
    return list(map(Stretch, *(column.to_pylist() for column in table.columns)))


def trimmed(rows: pa.Table) -> pa.Table:
    """A dictionary would go on holding words that no row has."""
    for at, field in enumerate(rows.schema):
        if pa.types.is_dictionary(field.type) and len(rows):
            column = rows[at].combine_chunks()
            used = column.indices.dictionary_encode()
            words = column.dictionary.take(used.dictionary)
            rows = rows.set_column(at, field, pa.DictionaryArray.from_arrays(used.indices, words))
    return rows
