"""Exact frequency and range of any phrase, from the segments' indexes."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from setphrase.corpus.arrays import Ints
from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.store.index import Index
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.tokens.rules import split_chunks, splitter_for
from setphrase.corpus.tokens.spelling import clean_form, fold
from setphrase.corpus.tokens.traits import WORD, traits_of

SLOT = "*"
Pattern = tuple[str | None, ...]
_COUNT_SCHEMA = pa.schema({"phrase": pa.string(), "count": pa.int64(), "documents": pa.int64()})


def patterns_of(phrase: str, language: str) -> set[Pattern]:
    """The phrase as our tokens and, for files that bring their own, as its chunks."""
    chunks = phrase.encode(errors="replace").decode().split()
    if any(SLOT in chunk and chunk != SLOT and any(map(str.isalnum, chunk)) for chunk in chunks):
        raise SetphraseError(f"In {phrase!r}, {SLOT} must stand alone: it is one whole word.")
    patterns = set()
    for forms in (
        split_chunks(chunks, splitter_for(language)).forms,
        list(map(clean_form, chunks)),
    ):
        is_word = (traits_of(forms) & WORD).astype(bool) | np.isin(forms, SLOT)
        places = np.flatnonzero(is_word)
        if len(places):
            # Punctuation around a phrase is dropped. Inside it, it matches nothing.
            words = fold(forms[places[0] : places[-1] + 1])
            patterns.add(tuple(None if word == SLOT else word for word in words))
    return patterns


def occurrences(index: Index, patterns: set[Pattern]) -> tuple[Ints, Ints]:
    """The positions of each occurrence's first and last word."""
    found = [(index.find(pattern), len(pattern)) for pattern in patterns]
    found.append((index.suffixes[:0], 0))
    return (
        np.concatenate([starts for starts, _ in found]),
        np.concatenate([starts + length - 1 for starts, length in found]),
    )


def count_phrases(snapshot: Snapshot, phrases: Sequence[str]) -> pa.Table:
    patterns = [patterns_of(phrase, snapshot.manifest.settings.language) for phrase in phrases]
    totals = np.zeros((2, len(phrases)), np.int64)
    for segment in snapshot.manifest.segments:
        index = snapshot.index(segment)
        for row, readings in enumerate(patterns):
            starts, _ = occurrences(index, readings)
            totals[0, row] += len(starts)
            totals[1, row] += np.count_nonzero(np.bincount(index.documents_at(starts)))
    return pa.table([list(phrases), *totals], schema=_COUNT_SCHEMA)
