"""Exact frequency and range of any phrase, from the segments' indexes."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from setphrase.corpus.arrays import distinct_pairs, lengths_of, offsets_of, owners_of
from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.store.patterns import Patterns, Search
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.tokens.rules import split_chunks, splitter_for
from setphrase.corpus.tokens.spelling import (
    ANY_NUMBER,
    ANY_PUNCTUATION,
    SLOT,
    clean_form,
    encodable,
    fold,
)
from setphrase.corpus.tokens.traits import WORD, traits_of

_COUNT_SCHEMA = pa.schema({"phrase": pa.string(), "count": pa.int64(), "documents": pa.int64()})


def spellings_of(phrase: str, language: str) -> list[str]:
    """The phrase as our tokens and, for files that bring their own, as its chunks."""
    chunks = encodable(phrase).split()
    if any(SLOT in chunk and chunk != SLOT and any(map(str.isalnum, chunk)) for chunk in chunks):
        raise SetphraseError(f"In {phrase!r}, {SLOT} must stand alone: it is one whole word.")
    readings = split_chunks(chunks, splitter_for(language)).forms, list(map(clean_form, chunks))
    return list(dict.fromkeys(filter(None, map(_spelling, readings))))


def _spelling(forms: list[str]) -> str:
    """Punctuation around a phrase is dropped. Inside it, it matches any punctuation."""
    symbols: list[str] = []
    for form, word, traits in zip(forms, fold(forms), traits_of(forms), strict=True):
        if form in (SLOT, ANY_NUMBER):
            symbols.append(form)
        elif traits & WORD or form == "-":
            symbols.append(word)
        elif symbols[-1:] != [ANY_PUNCTUATION]:
            symbols.append(ANY_PUNCTUATION)
    words = [at for at, symbol in enumerate(symbols) if symbol not in (ANY_PUNCTUATION, "-")]
    return " ".join(symbols[words[0] : words[-1] + 1]) if words else ""


def count_phrases(snapshot: Snapshot, phrases: Sequence[str]) -> pa.Table:
    readings = [spellings_of(phrase, snapshot.manifest.settings.language) for phrase in phrases]
    patterns = Patterns.of([spelling for spellings in readings for spelling in spellings])
    rows = owners_of(offsets_of(lengths_of(readings)))
    totals = np.zeros((2, len(phrases)), np.int64)
    for segment in snapshot.manifest.segments:
        index = snapshot.index(segment)
        hits = Search(index, patterns).hits()
        holders = distinct_pairs(rows[hits.patterns], index.documents_at(hits.firsts))[0]
        totals += [np.bincount(r, minlength=len(phrases)) for r in (rows[hits.patterns], holders)]
    return pa.table([list(map(encodable, phrases)), *totals], schema=_COUNT_SCHEMA)
