"""Where a query matches in one part."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.core.arrays import Bools, Ints
from setphrase.corpus.store.index import Index


class Matches(NamedTuple):
    documents: Ints
    # Characters of the document.
    starts: Ints
    ends: Ints
    # Places in the index. In a match that is only punctuation, the last is before the first.
    firsts: Ints
    lasts: Ints

    @classmethod
    def of_words(cls, index: Index, firsts: Ints, lasts: Ints) -> "Matches":
        bounds = index.at("starts", firsts), index.ends_at(lasts)
        return cls(index.documents_at(firsts), *bounds, firsts, lasts)

    @classmethod
    def of_characters(cls, index: Index, documents: Ints, starts: Ints, ends: Ints) -> "Matches":
        firsts, lasts = index.position_of(documents, starts), index.position_of(documents, ends - 1)
        firsts, lasts = (
            firsts + (index.at("starts", firsts) < starts),
            lasts - (index.at("starts", lasts) >= ends),
        )
        return cls(documents, starts, ends, firsts, lasts)

    @classmethod
    def union(cls, several: Sequence["Matches"]) -> "Matches":
        """Of those that begin at one word, the first given."""
        joined = cls(*map(np.concatenate, zip(*several, strict=True)))
        return joined.where(np.unique(joined.firsts, return_index=True)[1])

    def where(self, chosen: Bools | Ints) -> "Matches":
        return Matches(*(column[chosen] for column in self))


def text_order(documents: Ints, characters: Ints) -> Ints:
    """One number for a place in a part's text."""
    return documents.astype(np.int64) << 32 | characters


def span_parts(spans: pa.Table, places: Ints) -> tuple[Ints, Ints, Ints]:
    """For each unbroken part of a span: the span, and the range of sorted places that it holds."""
    parts = spans["parts"].combine_chunks()
    owners = pc.list_parent_indices(parts).to_numpy()
    documents, bounds = spans["document"].to_numpy()[owners], parts.flatten().flatten().to_numpy()
    lows, highs = (np.searchsorted(places, text_order(documents, bounds[at::2])) for at in (0, 1))
    return owners, lows, highs


def inside_spans(spans: pa.Table, places: Ints) -> Bools:
    """For sorted places in `text_order`, whether each is in one of the spans and not in its gap."""
    _, *bounds = span_parts(spans, places)
    opened, closed = (np.bincount(own, minlength=len(places) + 1) for own in bounds)
    return (opened - closed).cumsum()[:-1] > 0
