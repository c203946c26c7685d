"""Where phrases are used: their spellings wherever they occur, and marked uses with a gap."""

from collections.abc import Sequence
from functools import cached_property
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus, Part
from setphrase.core.arrays import (
    Bools,
    Floats,
    Ints,
    distinct_pairs,
    lengths_of,
    offsets_of,
    owners_of,
)
from setphrase.corpus.store.index import Index
from setphrase.corpus.store.search import Patterns, Search
from setphrase.corpus.tokens.spelling import CLITICS, GAP


class Spellings:
    """The spellings of each of some phrases, which are called rows."""

    def __init__(self, by_row: Sequence[Sequence[str]]) -> None:
        self.size = len(by_row)
        self.offsets = offsets_of(lengths_of(by_row))
        self.rows = owners_of(self.offsets)
        self.texts = pa.array([text for texts in by_row for text in texts], pa.string())
        self.patterns = Patterns.of(self.texts)

    @cached_property
    def gapped(self) -> Ints:
        return np.flatnonzero(pc.match_substring(self.texts, f" {GAP} "))


class Uses(NamedTuple):
    """In one part. `firsts` and `lasts` are places in its index."""

    rows: Ints
    spellings: Ints
    firsts: Ints
    lasts: Ints
    documents: Ints

    def where(self, chosen: Bools | Ints) -> "Uses":
        return Uses(*(column[chosen] for column in self))


def find_uses(part: Part, spellings: Spellings) -> Uses:
    index = part.index
    numbers, firsts, lasts = Search(index, spellings.patterns).hits()
    if len(spellings.gapped):
        spans = part.remembered("gapped", lambda: _gapped_spans(part))
        found = pc.index_in(spans["words"], spellings.texts.take(spellings.gapped))
        spans = spans.append_column("found", found).drop_null()
        documents, starts, ends, found = (
            spans[name].to_numpy() for name in ("document", "start", "end", "found")
        )
        numbers = np.concatenate([numbers, spellings.gapped[found]])
        firsts = np.concatenate([firsts, index.position_of(documents, starts)])
        lasts = np.concatenate([lasts, index.position_of(documents, ends - 1)])
    return Uses(spellings.rows[numbers], numbers, firsts, lasts, index.documents_at(firsts))


def _gapped_spans(part: Part) -> pa.Table:
    spans = part.spans(["words", "start", "end"])
    return spans.filter(pc.match_substring(spans["words"], GAP))


def splits_a_word(index: Index, uses: Uses) -> Bools:
    """As "term debt" does in "long-term debt", and "i do" in "I don't"."""
    joins = np.zeros(len(index.vocabulary) + 1, bool)
    joins[[index.word_id(word) for word in ("-", *CLITICS)]] = True
    before, after = index.tokens[uses.firsts - 1], index.tokens[uses.lasts + 1]
    splits: Bools = (before == index.word_id("-")) | joins[after]
    return splits


class Spread(NamedTuple):
    """For each row. Sums over parts."""

    counts: Ints
    documents: Ints


def spread_of(uses: Uses, size: int) -> Spread:
    holders = distinct_pairs(uses.rows, uses.documents)[0]
    return Spread(np.bincount(uses.rows, minlength=size), np.bincount(holders, minlength=size))


def dispersion(corpus: Corpus, found: Sequence[tuple[Part, Uses]], counts: Ints) -> Floats:
    """Gries's DP over documents: half the sum of |share of the uses - share of the words|."""

    def differences(part: Part, uses: Uses) -> Any:
        rows, documents, there = distinct_pairs(uses.rows, uses.documents)
        shares = part.document_words()[documents] / corpus.words
        return np.bincount(rows, abs(there / counts[rows] - shares) - shares, len(counts))

    # The documents without a use add their share of the words: 1, less that of those with one.
    total: Floats = np.ones(len(counts)) + corpus.comm.sum(starmap(differences, found))
    # Rounded so that the order of summing doesn't show.
    return (total / 2).round(9) + 0.0


def texts_of(part: Part, documents: Ints) -> list[str]:
    distinct, owners = np.unique(documents, return_inverse=True)
    texts = part.documents(distinct, ["text"])["text"].to_pylist() if len(distinct) else []
    return [texts[owner] for owner in owners.tolist()]


def lines_at(part: Part, uses: Uses, width: int) -> list[tuple[str, str, str]]:
    bounds = part.index.starts[uses.firsts], part.index.ends_at(uses.lasts)
    return lines_between(part, uses.documents, *bounds, width)


def lines_between(
    part: Part, documents: Ints, starts: Ints, ends: Ints, width: int
) -> list[tuple[str, str, str]]:
    """Up to `width` characters to the left, the use, and as many to the right, each on one line."""
    lines = []
    for text, start, end in zip(
        texts_of(part, documents), starts.tolist(), ends.tolist(), strict=True
    ):
        # The bar stands for the use, so that a space beside it is kept.
        left = f"{text[max(0, start - width - 1) : start]}|".split()
        right = f"|{text[end : end + width + 1]}".split()
        if start > width and len(left) > 1 and not text[start - width - 1].isspace():
            del left[0]
        if end + width < len(text) and len(right) > 1 and not text[end + width].isspace():
            del right[-1]
        lines.append((" ".join(left)[:-1], " ".join(text[start:end].split()), " ".join(right)[1:]))
    return lines
