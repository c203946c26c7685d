"""The words that occur near a word or phrase, in any window."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus
from setphrase.analysis.search.matches import Matches
from setphrase.core.arrays import Floats, Ints
from setphrase.core.errors import SetphraseError, check_choice
from setphrase.corpus.store.index import FIRST_WORD, PUNCTUATION, SENTENCE_END, Index
from setphrase.models.counts.measures import association

SIDES = {"both": (-1, 1), "left": (-1,), "right": (1,)}
MAX_COLLOCATE_WINDOW = 100
_LEFT, _RIGHT, _WEIGHT = range(3)


def check_window(window: int, side: str) -> None:
    check_choice("side", side, SIDES)
    if not 1 <= window <= MAX_COLLOCATE_WINDOW:
        raise SetphraseError(f"A window is from 1 to {MAX_COLLOCATE_WINDOW}, not {window}.")


def collocates(corpus: Corpus, found: list[Matches], window: int, side: str) -> pa.Table:
    """A row for each word that shares a window with a use of the node, unsorted.

    The measures' margins are those of the table of all pairs in such windows, not word counts.
    """
    vocabularies = [pa.array([], pa.string())]
    vocabularies += [part.index.vocabulary[FIRST_WORD:] for part in corpus.parts]
    words = corpus.remembered(
        "vocabulary", lambda: pa.concat_arrays(vocabularies).dictionary_encode()
    )

    def merged(rows: Iterable[Floats]) -> Any:
        weights = np.concatenate([np.zeros(0), *(row[FIRST_WORD:] for row in rows)])
        return np.bincount(words.indices.to_numpy(), weights)

    uses = {part.key: own for part, own in zip(corpus.parts, found, strict=True)}
    tallies = corpus.each(lambda part: _tally(part.index, uses[part.key], window, SIDES[side]))
    left, right, weight = (merged(own[at] for own in tallies) for at in (_LEFT, _RIGHT, _WEIGHT))
    margin = corpus.remembered(
        ("margins", window, side),
        lambda: merged(corpus.each(lambda part: _margins(part.index, window, SIDES[side]))),
    )
    count = left + right
    rows = (count > 0) & pc.not_equal(words.dictionary, "-").to_numpy(zero_copy_only=False)
    # Windows of a phrase's overlapping occurrences can hold a word more often than its margin.
    margins = np.maximum(margin, count)[rows]
    return pa.table(
        {
            "collocate": words.dictionary.filter(rows),
            "count": count[rows].astype(np.int64),
            "left": left[rows].astype(np.int64),
            "right": right[rows].astype(np.int64),
            "weight": weight[rows].astype(np.float64).round(9),
            **association(count[rows], count.sum(), margins, margin.sum()),
        }
    )


def _tally(index: Index, matches: Matches, window: int, steps: tuple[int, ...]) -> Floats:
    size = len(index.vocabulary)
    tally = np.zeros((3, size))
    firsts, lasts = matches.firsts, matches.lasts
    for step in steps:
        for distance, (_, words) in enumerate(
            walk(index, lasts if step > 0 else firsts, step, window)
        ):
            counts = np.bincount(words, minlength=size)
            tally[_RIGHT if step > 0 else _LEFT] += counts
            tally[_WEIGHT] += counts / (distance + 1)
    return tally


def _margins(index: Index, window: int, steps: tuple[int, ...]) -> Floats:
    """Each word is in `window` windows from each side, less those that a sentence's edge cuts."""
    ends = np.flatnonzero(index.tokens == SENTENCE_END)
    margins: Floats = len(steps) * window * np.diff(index.word_offsets).astype(float)
    for step in steps:
        for distance, (_, words) in enumerate(walk(index, ends, step, window)):
            margins -= (window - distance) * np.bincount(words, minlength=len(margins))
    return margins


def walk(index: Index, positions: Ints, step: int, window: int) -> Iterator[tuple[Ints, Ints]]:
    """For each distance: the positions with a word that far off in their sentence, and those."""
    owners = np.arange(len(positions))
    for _ in range(window):
        # The tokens end with a sentence end, so wrapping around reaches the first sentence too.
        positions = (positions + step) % len(index.tokens)
        positions += step * (index.tokens[positions] == PUNCTUATION)
        words = index.tokens[positions]
        is_inside = words != SENTENCE_END
        positions, owners = positions[is_inside], owners[is_inside]
        yield owners, words[is_inside]
