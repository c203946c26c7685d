"""Which phrases set one corpus apart from another."""

from typing import Any

import numpy as np
import pyarrow as pa

from setphrase.analysis.corpus import Corpus
from setphrase.analysis.phrases.saved import inventory_of
from setphrase.analysis.phrases.settings import ListSettings
from setphrase.analysis.subcorpus import Subcorpus
from setphrase.analysis.uses import Spellings, Spread, find_uses, spread_of
from setphrase.core.arrays import Floats, Ints
from setphrase.core.errors import SetphraseError
from setphrase.corpus.languages import code_of
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.counts.measures import log_likelihood

# Stands in for a count of zero, which has no ratio (Hardie 2014).
_ABSENT = 0.5


def check_comparable(*stores: Snapshot) -> None:
    ours, theirs = (code_of(store.manifest.settings.language) for store in stores)
    if ours != theirs:
        raise SetphraseError(f"One store holds the language {ours!r}, the other {theirs!r}.")


def compare(
    store: Snapshot,
    subcorpus: Subcorpus,
    vs: Snapshot,
    vs_subcorpus: Subcorpus,
    min_count: int | None,
    settings: ListSettings,
) -> pa.Table:
    """Each phrase of either inventory, counted in both corpora in all of its spellings."""
    ours, theirs = Corpus(store, subcorpus), Corpus(vs, vs_subcorpus)
    inventories = [
        inventory_of(s, min_count, g, settings=settings)
        for s, g in ((store, subcorpus), (vs, vs_subcorpus))
    ]
    rows: dict[str, tuple[str, str, list[str]]] = {}
    owners: dict[str, str] = {}
    for row in pa.concat_tables(inventories).select(["phrase", "kind", "spellings"]).to_pylist():
        # Two corpora may cite one phrase differently, but then they share a spelling.
        key = next((owners[s] for s in row["spellings"] if s in owners), row["phrase"].lower())
        spellings = rows.setdefault(key, (row["phrase"], row["kind"], []))[2]
        spellings += [s for s in row["spellings"] if s not in owners]
        owners |= dict.fromkeys(spellings, key)
    wanted = Spellings([spellings for _, _, spellings in rows.values()])
    spreads = (Spread(*_spread(corpus, wanted)) for corpus in (ours, theirs))
    return pa.table(
        {
            "phrase": pa.array([phrase for phrase, _, _ in rows.values()], pa.string()),
            "kind": pa.array([kind for _, kind, _ in rows.values()], pa.string()),
            **keyness_columns(ours, theirs, *spreads),
        }
    )


def keyness_columns(ours: Corpus, theirs: Corpus, own: Spread, other: Spread) -> dict[str, Any]:
    (counts, documents), (vs_counts, vs_documents) = own, other
    words, vs_words = max(1, ours.words), max(1, theirs.words)
    ratios = np.maximum(counts, _ABSENT) / words / (np.maximum(vs_counts, _ABSENT) / vs_words)
    return {
        "count": counts,
        "per_million": counts * 1e6 / words,
        "documents": documents,
        "vs_count": vs_counts,
        "vs_per_million": vs_counts * 1e6 / vs_words,
        "vs_documents": vs_documents,
        "g2": _keyness(counts, words, vs_counts, vs_words),
        "log_ratio": np.log2(ratios),
        "range_g2": _keyness(documents, ours.documents, vs_documents, theirs.documents),
    }


def _spread(corpus: Corpus, spellings: Spellings) -> Ints:
    parts = corpus.each(lambda part: spread_of(find_uses(part, spellings), spellings.size))
    return sum(map(np.array, parts), np.zeros((2, spellings.size), np.int64))


def _keyness(ours: Ints, our_total: int, theirs: Ints, their_total: int) -> Floats:
    return log_likelihood(ours, ours + theirs, our_total, max(1, our_total + their_total))
