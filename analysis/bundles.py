"""Lexical bundles as Biber and others list them: every n words above two thresholds."""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus, Part
from setphrase.analysis.uses import (
    Spellings,
    Uses,
    dispersion,
    find_uses,
    splits_a_word,
    spread_of,
)
from setphrase.corpus.tokens.spelling import CLITICS, spell_out

_BROKEN = rf"^(?:-|{'|'.join(CLITICS)}) | -$"


def list_bundles(corpus: Corpus, length: int, per_million: float, min_documents: int) -> pa.Table:
    """Unsorted. Words are as written: "don't" and "long-term" are one each."""
    min_count = max(1, min_documents, math.ceil(round(per_million * corpus.words / 1e6, 6)))
    ngrams = corpus.ngrams(min_count)
    texts = ngrams["phrase"].filter(pc.greater_equal(ngrams["n"], length))
    texts = texts.filter(pc.invert(pc.match_substring_regex(texts, _BROKEN))).to_pylist()
    written = {text: spell_out(text) for text in texts}
    written = {text: phrase for text, phrase in written.items() if phrase.count(" ") == length - 1}
    spellings = Spellings([[text] for text in written])

    def whole_uses(part: Part) -> tuple[Part, Uses]:
        uses = find_uses(part, spellings)
        return part, uses.where(~splits_a_word(part.index, uses))

    found = corpus.each(whole_uses)
    spreads = (np.array(spread_of(uses, len(written))) for _, uses in found)
    counts, documents = sum(spreads, np.zeros((2, len(written)), np.int64))
    table = pa.table(
        {
            "phrase": pa.array(written.values(), pa.string()),
            "count": counts,
            "per_million": counts * 1e6 / max(1, corpus.words),
            "documents": documents,
            "dp": dispersion(corpus, found, counts),
        }
    )
    return table.filter((counts >= min_count) & (documents >= min_documents))
