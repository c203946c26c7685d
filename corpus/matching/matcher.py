"""Finds phrases as they are really used: inflected, modified, reordered or hyphenated."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from setphrase.core.arrays import Ints, concatenated_ranges, offsets_of, owners_of
from setphrase.corpus import patterns
from setphrase.corpus.function_words import (
    ARTICLES,
    FUNCTION_WORDS,
    PARTICLES,
    POSSESSIVES,
    PREPOSITIONS,
    REFLEXIVES,
)
from setphrase.corpus.matching import variation as v
from setphrase.corpus.matching.trie import NO_WORD, OTHER_WORD, WIDEST_MATCH, Trie
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.tokens.batch import Tokens, intern
from setphrase.corpus.tokens.spelling import ANY_NUMBER, SLOT

# The most tokens of an object, and of modifiers.
_OBJECT_TOKENS, _MODIFIER_TOKENS = 5, 2
_JOIN = "\ue003"
_SAME_WORD = {"an": "a", "n't": "not", "ca": "can", "wo": "will"}
_CLASSES = {"a": v.INDEFINITE, "the": v.DEFINITE, "-": v.HYPHEN, ",": v.COMMA}
_EXPECTED = _CLASSES | {patterns.OWNER: v.POSSESSIVE, patterns.OBJECT: v.OBJECT, _JOIN: v.JOIN}
_CLASSES |= dict.fromkeys(POSSESSIVES, v.POSSESSIVE) | dict.fromkeys(["'s", "'"], v.GENITIVE)
_CLASSES |= dict.fromkeys(['"', "“", "”", "''"], v.QUOTE)


def _in_language(table: dict[str, Any], language: str) -> dict[str, Any]:
    """Spanish "a" and German "an" are no articles."""
    return {word: own for word, own in table.items() if language == "en" or not word.isalpha()}


class Candidates(NamedTuple):
    entries: Ints
    starts: Ints
    # Bit k is for the token k places after the start. Anchors are the members but for articles,
    # possessives and marks.
    member_bits: Ints
    anchor_bits: Ints
    variations: Ints

    def where(self, chosen: Any) -> "Candidates":
        return Candidates(*(column[chosen] for column in self))


def _stem(word: str, lemmas: Lemmas) -> str:
    if "0" <= word < ":":
        return ANY_NUMBER
    return patterns.SELF if word in REFLEXIVES else lemmas.shared_stem(word)


def _reorderings(wording: str) -> Iterator[str]:
    """Of a verb and its object: with the particle moved, and with the object first."""
    verb, *rest = wording.split(" ")
    orders = [rest]
    if len(rest) > 1 and rest[0] in PARTICLES and PREPOSITIONS.isdisjoint(rest[1:]):
        orders.append([*rest[1:], rest[0]])
    elif len(rest) > 1 and rest[-1] in PARTICLES and PREPOSITIONS.isdisjoint(rest[:-1]):
        orders.append([rest[-1], *rest[:-1]])
    if orders[1:] and not {"it", "oneself", "someone", "something"} & {*rest}:
        yield " ".join([verb, *orders[1]])
    for words in orders:
        for end, word in enumerate(words, 1):
            if word in PREPOSITIONS or word in PARTICLES or word in ("someone", "something", SLOT):
                break
            if word not in FUNCTION_WORDS and word.isalpha() and word != "oneself":
                yield " ".join([*words[:end], _JOIN, verb, *words[end:]])


@dataclass(frozen=True)
class Matcher:
    """See `variation.verify` for its tables."""

    lemmas: Lemmas
    trie: Trie
    words: list[str]
    # In order of their nodes. Of those with the same stems, the trie knows the last.
    wordings: Ints
    anchors: Ints
    # For each wording, how many have its stems.
    alike: Ints
    language: str = "en"

    @classmethod
    def compile(
        cls, entries: Sequence[tuple[Sequence[str], int]], lemmas: Lemmas, language: str
    ) -> "Matcher":
        """Each entry is its wordings, and the variation that it is allowed."""
        rows = [(w, number, allowed) for number, (own, allowed) in enumerate(entries) for w in own]
        rows += [
            (other, number, allowed)
            for wording, number, allowed in rows
            if allowed & v.REORDERED and lemmas.is_verb(wording.partition(" ")[0])
            for other in _reorderings(wording)
        ]
        symbols, ids, offsets = patterns.symbols_of([row[0] for row in rows], language)
        same, classes = _in_language(_SAME_WORD, language), _in_language(_EXPECTED, language)
        words, numbers = intern([same.get(symbol, symbol) for symbol in symbols])
        ids, owners = numbers[ids], owners_of(offsets)
        numbered = np.array([row[1:] for row in rows], np.int32).reshape(-1, 2)

        def among(some: Any) -> Any:
            return np.array([word in some for word in words], bool)[ids]

        # A slot takes the very next word, so an article before it has to be an anchor.
        is_slot, expected = among([SLOT]), np.array([classes.get(w, 0) for w in words], int)[ids]
        expected[np.roll(is_slot, -1) & (np.roll(owners, -1) == owners) & among(ARTICLES)] = 0
        is_anchor = expected == 0
        # A wording has a gap before each anchor, and one after the last.
        gaps = np.zeros(is_anchor.sum() + len(rows), np.int32)
        places = offsets_of(is_anchor)[:-1] + owners
        np.bitwise_or.at(gaps, places, expected.astype(np.int32))
        bounds, owners, ids = offsets_of(is_anchor)[offsets], owners[is_anchor], ids[is_anchor]
        before, endings = gaps[places[is_anchor]], gaps[bounds[1:] + np.arange(len(rows))]
        allowed, depths = numbered[owners, 1], np.arange(len(ids)) - bounds[owners]
        is_joined = np.bincount(owners, before & v.JOIN, len(rows)) > 0
        is_first = (depths == 0) | ((depths == 1) & np.roll(among(["not", "never"]), 1))
        is_base = among({*filter(lemmas.is_verb, words)})
        is_verb = np.where(is_joined[owners], before & v.JOIN, is_first & is_base)
        is_verb = is_verb.astype(bool) & (allowed & (v.REORDERED | v.OBJECT_ADDED) > 0)
        follows_verb = np.roll(is_verb, 1) & (depths > 0)
        is_particle = (
            follows_verb & (np.diff(bounds)[owners] == 2) & among(PARTICLES | PREPOSITIONS)
        )
        before |= v.BEFORE_VERB * is_verb | v.BEFORE_SLOT * among([SLOT])
        before |= v.BEFORE_PARTICLE * is_particle
        # Room for a hyphen or a comma, and for an article with one more.
        most = 1 + 2 * (before & v.ARTICLE > 0)
        most += _MODIFIER_TOKENS * (~among(FUNCTION_WORDS | PARTICLES) & (allowed & v.MODIFIED > 0))
        is_wide = follows_verb | (before & (v.OBJECT | v.POSSESSIVE | v.JOIN) > 0)
        most = np.where(is_wide, _OBJECT_TOKENS + (before & v.ARTICLE > 0), most)

        lengths = np.diff(bounds)
        usable = np.flatnonzero((lengths > 0) & (lengths < WIDEST_MATCH))
        kept = concatenated_ranges(bounds[usable], lengths[usable])
        stems = [_stem(word, lemmas) for word in words]
        trie, nodes = Trie.build(stems, ids[kept], offsets_of(lengths[usable]), most[kept])
        order = np.argsort(nodes, kind="stable")
        trie.node_entries[nodes[order]] = np.arange(len(order))
        wordings = np.column_stack([numbered, bounds[:-1], endings | v.JOIN * is_joined])
        listed = np.where(among([SLOT, ANY_NUMBER, patterns.SELF]), -1, ids)
        return cls(
            lemmas,
            trie,
            words,
            wordings[usable[order]].astype(np.int32),
            np.column_stack([listed, before, most]).astype(np.int32),
            np.bincount(nodes)[nodes[order]].astype(np.int32),
            language,
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_describe"}

    @cached_property
    def _describe(self) -> Any:
        numbers, lemmas = {word: at for at, word in enumerate(self.words)}, self.lemmas
        same, classes = (_in_language(table, self.language) for table in (_SAME_WORD, _CLASSES))
        stems = self.trie.stems

        @lru_cache(maxsize=2**16)
        def describe(word: str) -> tuple[int, ...]:
            """Its stem, its class, and the listed words that it is or is a form of."""
            word = same.get(word, word)
            is_word = any(map(str.isalnum, word)) or word in "&%$£€"
            stem = stems.get(_stem(word, lemmas), OTHER_WORD if is_word else NO_WORD)
            # The trie has these stems only because wordings spell them.
            stem = NO_WORD if word in ("-", ",") else stem
            readings = word, lemmas.verb(word), lemmas.noun(word)
            kind = classes.get(word, 0 if is_word else v.STOP)
            return stem, kind, *(numbers.get(reading, -1) for reading in readings)

        return describe

    def find(self, tokens: Tokens, pos: Ints) -> Candidates:
        """In order of their first anchors, overlapping or not. pos: each token's part of speech."""
        forms = np.array(list(map(self._describe, tokens.folded)), np.int32).reshape(-1, 5)
        offsets, ids = tokens.sentence_offsets, tokens.form_ids.astype(np.int32, copy=False)
        lasts, starts, bits = self.trie.match(forms[:, 0][ids], offsets, one_gap=False)
        sizes, ends = self.alike[lasts], np.searchsorted(offsets, starts, "right")
        matches = np.column_stack([lasts, starts, bits, offsets[ends - 1], offsets[ends]])
        matches = np.repeat(matches, sizes, axis=0)
        matches[:, 0] = concatenated_ranges(lasts + 1 - sizes, sizes)
        tables = self.wordings, self.anchors, ids, forms[:, 2:].copy(), forms[:, 1][ids]
        return Candidates(*v.verify(matches, *tables, pos.astype(np.int8, copy=False)).T.copy())
