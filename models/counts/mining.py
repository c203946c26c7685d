"""N-grams rarer than those that a store keeps rows for, counted from its indexes."""

import pyarrow as pa

from setphrase.corpus.store.index import Index
from setphrase.models.counts.ngrams import count_ngrams
from setphrase.models.counts.vocabulary import Change, share_vocabulary
from setphrase.models.crew import Place, Task


def mine_ngrams(place: Place, indexes: list[Index], min_count: int) -> Task[pa.Table]:
    """Those that this shard owns."""
    changes = [Change(index, +1) for index in indexes]
    vocabulary = yield from share_vocabulary(place, changes)
    return (yield from count_ngrams(place, changes, [], vocabulary, min_count)).ngrams
