"""Undoes what typesetting did to words: hyphens at the ends of lines, and `_italics_`.

What is not part of a word becomes as many soft hyphens, which cleaning drops. So offsets hold.
"""

import re
from collections import Counter
from functools import lru_cache
from itertools import groupby, pairwise

import numpy as np

from setphrase.core.arrays import Ints
from setphrase.corpus.languages import Language
from setphrase.corpus.languages.dictionary import lemma_of
from setphrase.corpus.tokens.chunks import Chunks
from setphrase.corpus.tokens.spelling import SOFT_HYPHEN

# Scanned books have "¬".
_HYPHENS = f"-‐{SOFT_HYPHEN}¬"
_LAST_BYTES = np.isin(np.arange(256), [hyphen.encode()[-1] for hyphen in _HYPHENS])
_WORD, _HYPHENATED = re.compile(r"[^\W_]{1,60}"), re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_OPENS = re.compile(r"""(?<![\w@#/.:=\\])_(?=[^\W_]|["'“‘(])""")
_CLOSES = re.compile(r"""(?<=[^\W_]|[.,;:!?"'”’)])_(?!\w)""")
_IS_OUTSIDE_WORDS = np.array([not (chr(byte).isalnum() and byte < 128) for byte in range(256)])
_LONGEST_ITALICS = 200


def without_italics(chunks: Chunks) -> Chunks:
    """Only underscores that pair within a paragraph: `_private` and `new_york` keep theirs."""
    spellings = chunks.spellings
    marks = np.flatnonzero(spellings == ord("_"))
    before, after = spellings[marks - 1], spellings[marks + 1]
    is_alone = (before != ord("_")) & (after != ord("_"))
    marks = marks[is_alone & (_IS_OUTSIDE_WORDS[before] | _IS_OUTSIDE_WORDS[after])]
    if not len(marks):
        return chunks
    ids = np.unique(np.searchsorted(chunks.offsets, marks, "right") - 1)
    texts = dict(zip(ids.tolist(), chunks.spelled(ids), strict=True))
    edges = {number: own for number, text in texts.items() if (own := _italic_edges(text))}
    has_edge = np.zeros(len(chunks.offsets), bool)
    has_edge[list(edges)] = True
    places = np.flatnonzero(has_edge.take(chunks.ids))
    documents = np.searchsorted(chunks.document_offsets, places, "right")
    changes: dict[int, str] = {}
    opened = None
    for place, number, document in zip(
        *(a.tolist() for a in (places, chunks.ids[places], documents)), strict=True
    ):
        for at, opens in edges[number]:
            if opens:
                opened = document, place, at
                continue
            if (
                opened
                and opened[0] == document
                and place - opened[1] < _LONGEST_ITALICS
                and chunks.line_ends[opened[1] + 1 : place + 1].max(initial=0) < 2
            ):
                for own, mark in (opened[1:], (place, at)):
                    text = changes.get(own) or texts[int(chunks.ids[own])]
                    changes[own] = f"{text[:mark]}{SOFT_HYPHEN}{text[mark + 1 :]}"
            opened = None
    return chunks.respelled(changes)


def _italic_edges(chunk: str) -> list[tuple[int, bool]]:
    """Each underscore's place, and whether it opens. Empty if any can do neither."""
    if len(chunk) > _LONGEST_ITALICS:
        return []
    edges = {match.start(): False for match in _CLOSES.finditer(chunk)}
    edges |= {match.start(): True for match in _OPENS.finditer(chunk)}
    return sorted(edges.items()) if len(edges) == chunk.count("_") else []


def with_lines_joined(chunks: Chunks, language: Language) -> Chunks:
    """A word that is divided at a line's end becomes one chunk."""
    ends_in_hyphen = _LAST_BYTES[chunks.spellings[chunks.offsets[1:] - 2]]
    places: Ints = np.flatnonzero(chunks.line_ends == 1)
    places = _within_documents(chunks, places[ends_in_hyphen[chunks.ids[places - 1]]])
    documents = np.searchsorted(chunks.document_offsets, places, "right") - 1
    lefts, rights = (chunks.spelled(chunks.ids[at]) for at in (places - 1, places))
    hyphens: dict[int, str] = {}
    rows = zip(documents.tolist(), places.tolist(), lefts, rights, strict=True)
    for document, own in groupby(rows, lambda row: row[0]):
        words = None
        for _, place, left, right in own:
            first, second = _WORD.match(left[-2:-62:-1]), _WORD.match(right)
            if left[-1] not in _HYPHENS or not (first and second):
                continue
            if left[-1] == SOFT_HYPHEN:
                hyphens[place] = SOFT_HYPHEN
                continue
            words = words or _words_of(chunks, document)
            if hyphen := _hyphen_between(first[0][::-1], second[0], words, language):
                hyphens[place] = hyphen
    return _joined(chunks, hyphens)


def with_elisions_joined(chunks: Chunks, language: Language) -> Chunks:
    """Corpora that were tokenised for translation have "dell ' Unione"."""
    is_apostrophe = np.diff(chunks.offsets) == 2
    is_apostrophe &= chunks.spellings[chunks.offsets[:-1]] == ord("'")
    places = _within_documents(chunks, np.flatnonzero(is_apostrophe.take(chunks.ids)))
    words = zip(places.tolist(), chunks.spelled(chunks.ids[places - 1]), strict=True)
    elided = {at: word[-1] for at, word in words if f"{word.lower()}'" in language.full_forms}
    return _joined(chunks, elided)


def _within_documents(chunks: Chunks, places: Ints) -> Ints:
    """Without those that begin one."""
    offsets = chunks.document_offsets
    inner: Ints = places[offsets[np.searchsorted(offsets, places)] != places]
    return inner


def _joined(chunks: Chunks, endings: dict[int, str]) -> Chunks:
    """Each of these places is joined to the chunk before, which gets this as its last character."""
    places = np.array(list(endings), np.int64)
    lefts, rights = (chunks.spelled(chunks.ids[at]) for at in (places - 1, places))
    distances = (chunks.starts[places] - chunks.starts[places - 1]).tolist()
    firsts: dict[int, int] = {}
    parts: dict[int, list[str]] = {}
    for place, left, right, distance in zip(endings, lefts, rights, distances, strict=True):
        firsts[place] = firsts.get(place - 1, place - 1)
        begun = (left[:-1] + endings[place]).ljust(distance, SOFT_HYPHEN)
        parts.setdefault(firsts[place], [left])[-1:] = begun, right
    chunks.line_ends[places] = 0
    joined = {first: "".join(own) for first, own in parts.items()}
    return chunks.respelled(dict.fromkeys(endings, SOFT_HYPHEN) | joined)


def _words_of(chunks: Chunks, document: int) -> Counter[str]:
    """A document's words, and the pairs of them that a hyphen joins, in how many spellings."""
    first, last = chunks.document_offsets[document : document + 2]
    text = " ".join(chunks.spelled(np.unique(chunks.ids[first:last]))).lower()
    words = Counter(_HYPHENATED.findall(text))
    for parts in [word.split("-") for word in words if word.count("-") > 1]:
        words.update(map("-".join, pairwise(parts)))
    return words


def _hyphen_between(first: str, second: str, words: Counter[str], language: Language) -> str:
    """What stays of it: a hyphen, a soft one, or nothing if the two are not one word.

    Only a word's own document is evidence, so that its tokens don't depend on its batch.
    """
    if not (first + second).isalpha() or (second[0].isupper() and not first.isupper()):
        return "-"
    first, second = first.lower(), second.lower()
    if (solid := words[first + second]) != (hyphenated := words[f"{first}-{second}"]):
        return SOFT_HYPHEN if solid > hyphenated else "-"
    return _usual_hyphen(first, second, language)


@lru_cache(maxsize=2**16)
def _usual_hyphen(first: str, second: str, language: Language) -> str:
    def is_known(word: str) -> bool:
        return lemma_of(word, language.code) is not None

    # The dictionary has "longterm" beside "long-term", but "re-cover" beside "recover" too.
    if len(first) > 2 and not language.has_solid_compounds and is_known(f"{first}-{second}"):
        return "-"
    if is_known(first + second):
        return SOFT_HYPHEN
    # "pre- and post-war"
    if second in (language.conjunctions or ("and", "or")):
        return ""
    is_own = is_known(f"{first}-{second}") or (
        not language.has_solid_compounds and is_known(first) and is_known(second)
    )
    return "-" if is_own else SOFT_HYPHEN
