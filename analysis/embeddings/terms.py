"""The words and phrases of a store that get vectors, and what is kept of them between runs."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.cache import CacheEntry
from setphrase.analysis.phrases.saved import inventory_of
from setphrase.analysis.phrases.selection import Selection
from setphrase.analysis.uses import Spellings
from setphrase.core.arrays import Ints
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.embeddings.space import pack_state, unpack_state

# Raised whenever saved arrays change their meaning.
_VERSION = 1


class Terms(NamedTuple):
    """Words, commonest first, and then phrases."""

    names: pa.StringArray
    kinds: pa.StringArray
    counts: Ints
    phrase_spellings: list[list[str]]

    @property
    def words(self) -> pa.StringArray:
        return self.names[: len(self.names) - len(self.phrase_spellings)]

    def spellings(self, chosen: Sequence[int] | Ints) -> Spellings:
        every = [[word] for word in self.words.to_pylist()] + self.phrase_spellings
        return Spellings([every[term] for term in chosen])

    def places_in(self, names: pa.StringArray) -> Ints:
        """-1 for a term that isn't there."""
        places: Ints = pc.index_in(self.names, names).fill_null(-1).to_numpy()
        return places


def default_min_count(snapshot: Snapshot) -> int:
    return 2 if snapshot.words < 100_000 else 5


def terms_of(snapshot: Snapshot, min_count: int, most_words: int, most_phrases: int) -> Terms:
    words = snapshot.counts("words")
    words = words.filter(pc.not_equal(words["word"], "-"))
    words = words.filter(words["count"].to_numpy() >= min_count)
    words = words.sort_by([("count", "descending"), ("word", "ascending")])[:most_words]
    phrases = Selection().apply(inventory_of(snapshot))
    is_word = pc.is_in(phrases["phrase"], words["word"]).to_numpy()
    phrases = phrases.filter((phrases["count"].to_numpy() >= min_count) & ~is_word)
    phrases = phrases.sort_by([("salience", "descending"), ("phrase", "ascending")])[:most_phrases]
    return Terms(
        pa.concat_arrays([words["word"].combine_chunks(), phrases["phrase"].combine_chunks()]),
        pa.array(["word"] * len(words) + phrases["kind"].to_pylist(), pa.string()),
        np.concatenate([words["count"].to_numpy(), phrases["count"].to_numpy()]),
        phrases["spellings"].to_pylist(),
    )


def last_run(snapshot: Snapshot, method: str) -> tuple[pa.StringArray, dict[str, Any]] | None:
    table = CacheEntry(snapshot.path, method, _VERSION).load()
    return unpack_state(table) if table else None


def keep_run(
    snapshot: Snapshot, method: str, names: pa.StringArray, arrays: Mapping[str, Any]
) -> None:
    CacheEntry(snapshot.path, method, _VERSION).save(pack_state(names, arrays))
