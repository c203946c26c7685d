"""N-grams rarer than those that a store keeps rows for, counted from its indexes."""

import pyarrow as pa

from setphrase.corpus.store.index import Index
from setphrase.models.counts.ngrams import count_ngrams
from setphrase.models.counts.vocabulary import Change, share_vocabulary
from setphrase.models.crew import Place, Task, thread_crew


def mine_ngrams(indexes: list[Index], min_count: int) -> pa.Table:
    def mine(place: Place, changes: list[Change]) -> Task[pa.Table]:
        vocabulary = yield from share_vocabulary(place, changes)
        return (yield from count_ngrams(place, changes, [], vocabulary, min_count)).ngrams

    everything = [Change(index, +1) for index in indexes]
    with thread_crew(1) as crew:
        return crew.run(mine, [everything])[0]
