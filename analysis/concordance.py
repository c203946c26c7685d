"""A phrase's uses, each with the text on either side."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus, Part
from setphrase.analysis.lookup import Lookup, matches_of
from setphrase.analysis.memory import check_cancelled
from setphrase.analysis.names import names_of
from setphrase.analysis.search.matches import Matches
from setphrase.analysis.uses import lines_between, texts_of
from setphrase.core.arrays import Ints, lengths_of, offsets_of
from setphrase.corpus.store.index import FIRST_WORD, PUNCTUATION, SENTENCE_END, Index
from setphrase.corpus.store.manifest import MAX_PHRASE_WORDS

ORDERS = ("document", "left", "right", "match", "time", "random")
MAX_CONTEXT = 10_000
_SORTED_WORDS = 3
_SPACE = re.compile(r"\s+")
_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "left": pa.string(),
        "match": pa.string(),
        "right": pa.string(),
        "start": pa.int64(),
        "end": pa.int64(),
        "time": pa.timestamp("us", "UTC"),
        "group": pa.string(),
        # The document's place in the store, and its id without needless folders.
        "number": pa.int64(),
        "name": pa.string(),
    }
)


class Concordance(NamedTuple):
    # Of all the lines, of which these may be only some.
    total: int
    lines: pa.Table


def concordance(
    corpus: Corpus, lookup: Lookup, order: str, sample: int | None, rows: slice, width: int | None
) -> Concordance:
    """Only the rows that are asked for are cut from the text. With no width, sentences."""
    found = matches_of(corpus, lookup)
    if not found:
        return Concordance(0, _SCHEMA.empty_table())
    ranks = corpus.remembered((lookup, order, sample), lambda: _ranks(corpus, found, order, sample))
    offsets, chosen = offsets_of(lengths_of([uses.firsts for uses in found])), ranks[rows]
    parts = np.searchsorted(offsets, chosen, "right") - 1
    tables, names = [_SCHEMA.empty_table()], names_of(corpus.snapshot)
    for number in np.unique(parts).tolist():
        check_cancelled(corpus.snapshot)
        part = corpus.parts[number]
        uses = found[number].where(chosen[parts == number] - offsets[number])
        ids, times, groups = part.documents(uses.documents, ["id", "time", "group"]).columns
        bounds = uses.starts, uses.ends
        cut = (
            _sentences(part, uses)
            if width is None
            else lines_between(part, uses.documents, *bounds, width)
        )
        columns = [ids, *zip(*cut, strict=True), *bounds, times, groups]
        numbers = part.numbers(uses.documents)
        tables.append(pa.table([*columns, numbers, names.take(numbers - 1)], schema=_SCHEMA))
    lines = pa.concat_tables(tables).take(np.argsort(np.argsort(parts, kind="stable")))
    return Concordance(len(ranks), lines)


def _sentences(part: Part, uses: Matches) -> list[tuple[str, str, str]]:
    index = part.index
    ends = np.flatnonzero(index.tokens == SENTENCE_END)
    numbers = np.searchsorted(ends, uses.firsts)
    before = np.append(-1, ends)[numbers]
    lows = np.where(before < index.document_offsets[uses.documents], 0, index.starts[before])
    bounds = lows, uses.starts, uses.ends, index.starts[ends[numbers]]
    lines = []
    for text, low, start, end, high in zip(texts_of(part, uses.documents), *bounds, strict=True):
        left, match, right = (
            _SPACE.sub(" ", text[a:b]) for a, b in pairwise((low, start, end, high))
        )
        lines.append((left.lstrip(), match, right.rstrip()))
    return lines


def _ranks(corpus: Corpus, found: list[Matches], order: str, sample: int | None) -> Ints:
    """Places among all the uses, which are in the text's order. So are equals."""
    places = np.arange(sum(len(uses.firsts) for uses in found))
    if sample:
        places = np.sort(_ranks(corpus, found, "random", None)[:sample])
    keys = [key[places] for key in _sort_keys(list(zip(corpus.parts, found, strict=True)), order)]
    return places[np.lexsort(keys[::-1])] if keys else places


def _sort_keys(found: list[tuple[Part, Matches]], order: str) -> list[Any]:
    if order == "document":
        return []
    if order == "time":
        return [np.concatenate([part.times()[uses.documents] for part, uses in found])]
    if order == "random":
        return [np.concatenate([p.index.random_keys(u.firsts, u.documents) for p, u in found])]
    longest = max(int((uses.lasts - uses.firsts).max(initial=0)) + 1 for _, uses in found)
    words = [_sorted_words(part.index, uses, order, longest) for part, uses in found]
    # Sorting by a few numbers is much quicker than by many strings.
    keys: list[Ints] = []
    room = 0
    for column in zip(*words, strict=True):
        ranks, size = _alphabetical([part.index for part, _ in found], column)
        if room > size:
            keys[-1], room = keys[-1] * size + ranks, room // size
        else:
            keys, room = [*keys, ranks], 2**63 // size
    return keys


def _alphabetical(indexes: list[Index], words: Sequence[Ints]) -> tuple[Ints, int]:
    """Each word's rank among these, from any of the indexes, and a bound on the ranks."""
    used = [np.bincount(own) > 0 for own in words]
    texts = [
        index.vocabulary.take(np.flatnonzero(u)) for index, u in zip(indexes, used, strict=True)
    ]
    encoded = pa.concat_arrays(texts).dictionary_encode()
    ranks = pc.rank(encoded.dictionary).to_numpy().astype(np.int64)[encoded.indices.to_numpy()]
    parts = zip(offsets_of(lengths_of(texts)), used, words, strict=False)
    places = [(first + offsets_of(is_used))[own] for first, is_used, own in parts]
    return ranks[np.concatenate(places)], len(encoded.dictionary) + 1


def _sorted_words(index: Index, uses: Matches, order: str, longest: int) -> list[Ints]:
    if order == "left":
        return _neighbours(index, uses.firsts, -1)
    places = (uses.firsts + at for at in range(min(longest, MAX_PHRASE_WORDS) * (order == "match")))
    own = [index.tokens[np.minimum(at, uses.lasts)] * (at <= uses.lasts) for at in places]
    return own + _neighbours(index, uses.lasts, 1)


def _neighbours(index: Index, positions: Ints, step: int) -> list[Ints]:
    """The nearest words in one direction, past punctuation but not past the sentence's end."""
    words, is_inside = [], np.ones(len(positions), bool)
    for _ in range(_SORTED_WORDS):
        positions = positions + step * is_inside
        positions += step * (index.tokens[positions] == PUNCTUATION)
        words.append(index.tokens[positions])
        is_inside = words[-1] >= FIRST_WORD
    return words
