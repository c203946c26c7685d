"""A phrase's uses, each with the text on either side."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus, Part
from setphrase.analysis.search.matches import Matches
from setphrase.analysis.search.queries import Finder
from setphrase.analysis.uses import lines_between, texts_of
from setphrase.core.arrays import Ints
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
    }
)


def concordance(
    corpus: Corpus, finder: Finder, order: str, top: int | None, width: int | None
) -> pa.Table:
    """Only the lines that are asked for are cut from the text. With no width, sentences."""
    found = corpus.each(finder)
    if not found:
        return _SCHEMA.empty_table()
    keys = pa.concat_tables(
        pa.table(
            {
                **_sort_keys(part, uses, order),
                "part": np.full(len(uses.firsts), number),
                "first": uses.firsts.astype(np.int64),
                "start": uses.starts.astype(np.int64),
                "use": np.arange(len(uses.firsts)),
            }
        )
        for number, (part, uses) in enumerate(zip(corpus.parts, found, strict=True))
    )
    ranks = pc.sort_indices(keys, [(name, "ascending") for name in keys.column_names])[:top]
    parts, places = (keys[name].take(ranks).to_numpy() for name in ("part", "use"))
    tables = [_SCHEMA.empty_table()]
    for number in np.unique(parts).tolist():
        part, uses = corpus.parts[number], found[number].where(places[parts == number])
        ids, times, groups = part.documents(uses.documents, ["id", "time", "group"]).columns
        bounds = uses.starts, uses.ends
        cut = (
            _sentences(part, uses)
            if width is None
            else lines_between(part, uses.documents, *bounds, width)
        )
        lines = zip(*cut, strict=True)
        tables.append(pa.table([ids, *lines, *bounds, times, groups], schema=_SCHEMA))
    return pa.concat_tables(tables).take(np.argsort(np.argsort(parts, kind="stable")))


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


def _sort_keys(part: Part, uses: Matches, order: str) -> dict[str, Any]:
    index = part.index
    if order == "time":
        return {"time": part.documents(uses.documents, ["time"])["time"]}
    if order == "random":
        return {"key": index.random_keys(uses.firsts, uses.documents)}
    if order == "left":
        return _neighbours(index, uses.firsts, -1)
    if order == "right":
        return _neighbours(index, uses.lasts, 1)
    if order == "match":
        places = (uses.firsts + at for at in range(MAX_PHRASE_WORDS))
        words = (index.tokens[np.minimum(at, uses.lasts)] * (at <= uses.lasts) for at in places)
        own = {f"own {at}": index.vocabulary.take(word) for at, word in enumerate(words)}
        return own | _neighbours(index, uses.lasts, 1)
    return {}


def _neighbours(index: Index, positions: Ints, step: int) -> dict[str, pa.Array]:
    """The nearest words in one direction, past punctuation but not past the sentence's end."""
    words, is_inside = {}, np.ones(len(positions), bool)
    for distance in range(_SORTED_WORDS):
        positions = positions + step * is_inside
        positions += step * (index.tokens[positions] == PUNCTUATION)
        is_inside = index.tokens[positions] >= FIRST_WORD
        words[f"word {distance}"] = index.vocabulary.take(index.tokens[positions])
    return words
