"""A corpus's phrases: frequent n-grams, with their fragments folded and a kind for each."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.corpus.arrays import Bools, Floats, Ints
from setphrase.corpus.kinds import KINDS
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.counts.measures import association

HIDDEN_KINDS = ("name", "template", "boilerplate")
# A phrase is a fragment if one longer phrase accounts for this share of its occurrences.
_FRAGMENT_SHARE = 0.7
# The identifier's kind stands if it marked this share of the phrase's occurrences.
_MARKED_SHARE = 0.3
_MARKED_BONUS = 2.0
_EDGE = r"^(?:-|&|n't|'\w+) | [-&]$"
_NUMBER = r"(?:^| )[\pN\p{Sc}%.][^ ]*(?: |$)"


def default_min_count(words: int) -> int:
    """Five, but two in a small corpus and three per million words in a large one."""
    return 2 if words < 100_000 else max(5, 3 * words // 1_000_000)


def frequent_ngrams(snapshot: Snapshot, min_count: int) -> pa.Table:
    if min_count < snapshot.manifest.settings.ngram_floor:
        # Imported here because Numba takes longer to start than most queries take to answer.
        from setphrase.models.counts.mining import mine_ngrams

        return mine_ngrams(snapshot, min_count)
    ngrams = snapshot.counts("ngrams")
    return ngrams.filter(pc.greater_equal(ngrams["count"], min_count))


def list_phrases(snapshot: Snapshot, min_count: int) -> pa.Table:
    """Unsorted, with each phrase as space-separated tokens."""
    ngrams = frequent_ngrams(snapshot, min_count)
    words = snapshot.counts("words")
    words = words.filter(pc.greater_equal(words["count"], min_count))
    phrases = ngrams["phrase"].combine_chunks()
    lengths, counts = ngrams["n"].to_numpy(), ngrams["count"].to_numpy()
    # Words follow the n-grams, so that any part of a phrase has a row.
    known = pa.concat_arrays([phrases, words["word"].combine_chunks()])
    known_counts = np.concatenate([counts, words["count"].to_numpy()])
    without_last, without_first = (
        pc.index_in(pc.list_element(pieces, keep), known).to_numpy()
        for pieces, keep in (
            (pc.split_pattern(phrases, " ", max_splits=1, reverse=True), 0),
            (pc.split_pattern(phrases, " ", max_splits=1), 1),
        )
    )
    longest = np.zeros(len(known), np.int64)
    for parts in (without_last, without_first):
        np.maximum.at(longest, parts, counts)

    left, right = _weakest_split(lengths, without_last, without_first, known_counts)
    measures = association(counts, left, right, max(1, snapshot.words))
    kinds, is_marked = _kinds(snapshot, phrases, lengths, counts)
    is_whole = is_marked | (longest[: len(phrases)] < _FRAGMENT_SHARE * counts)
    table = pa.table(
        {
            "phrase": phrases,
            "kind": pa.array(KINDS).take(kinds),
            "count": counts,
            "documents": ngrams["documents"],
            "salience": _salience(measures["npmi"], ngrams["documents"].to_numpy(), is_marked),
            **measures,
        }
    )
    return table.filter(is_whole & ~_matches(phrases, _EDGE))


def _salience(npmi: Floats, documents: Ints, is_marked: Bools) -> Floats:
    return npmi * np.log2(1 + documents) * np.where(is_marked, _MARKED_BONUS, 1)


def _matches(phrases: pa.StringArray, pattern: str) -> Bools:
    found: Bools = pc.match_substring_regex(phrases, pattern).to_numpy(zero_copy_only=False)
    return found


def _weakest_split(
    lengths: Ints, without_last: Ints, without_first: Ints, counts: Ints
) -> tuple[Ints, Ints]:
    """The counts of the two parts that would meet most often by chance."""
    left, right = np.zeros((2, len(lengths)), np.int64)
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        prefixes, suffixes = [without_last[rows]], [without_first[rows]]
        for _ in range(length - 2):
            prefixes.insert(0, without_last[prefixes[0]])
            suffixes.append(without_first[suffixes[-1]])
        lefts, rights = counts[np.array(prefixes)], counts[np.array(suffixes)]
        weakest = (lefts * rights.astype(float)).argmax(axis=0), np.arange(len(rows))
        left[rows], right[rows] = lefts[weakest], rights[weakest]
    return left, right


def _kinds(
    snapshot: Snapshot, phrases: pa.StringArray, lengths: Ints, counts: Ints
) -> tuple[Ints, Bools]:
    """Each phrase's kind, and whether that comes from the identifier's spans."""
    spans = snapshot.spans(["words", "kind"])
    rows = pc.index_in(spans["words"], phrases).fill_null(len(phrases)).to_numpy()
    cells = (
        rows.astype(np.int64) * len(KINDS) + pc.index_in(spans["kind"], pa.array(KINDS)).to_numpy()
    )
    votes = np.bincount(cells, minlength=(len(phrases) + 1) * len(KINDS)).reshape(-1, len(KINDS))[
        :-1
    ]
    is_marked = votes.sum(axis=1) >= _MARKED_SHARE * counts
    kinds = np.where(lengths == 2, KINDS.index("collocation"), KINDS.index("bundle"))
    kinds = np.where(is_marked, votes.argmax(axis=1), kinds)
    return np.where(_matches(phrases, _NUMBER), KINDS.index("template"), kinds), is_marked
