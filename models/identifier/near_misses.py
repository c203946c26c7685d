"""Finds near misses: wordings that are one edit from an expression, and that writers don't use.

The table of them is made by `recipes/near_misses.py`, from the phrasicon and the model's raw text.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from setphrase.core.arrays import Bools, Ints
from setphrase.corpus.documents import Document
from setphrase.corpus.function_words import ARTICLES, FUNCTION_WORDS, POSSESSIVES, REFLEXIVES
from setphrase.corpus.matching.trie import NO_WORD, Matches, Trie, places_of
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.syntax import POS_IDS
from setphrase.corpus.tokens.batch import Tokens
from setphrase.corpus.tokens.tokeniser import tokenise
from setphrase.models.identifier.folder import (
    SHIPPED_MODEL,
    shipped_lemmas,
    shipped_word_tags,
    unpack,
)

TABLE = "near-misses.npz"
# The part of an expression that is wrong, and what was done to it.
PARTS = ("verb", "preposition", "article", "number")
REPLACED, ADDED, DROPPED = range(3)
# Keys that stand for several words. "to" before a verb is no preposition.
OWNER, SELF, INFINITIVE, PAUSE = "one's", "oneself", "to+", ","
_PAUSES = frozenset(",.;!?")
_SAME = {
    **dict.fromkeys(_PAUSES, PAUSE),
    **dict.fromkeys(["me", "us", "them"], "him"),
    "an": "a",
    "n't": "not",
    **dict.fromkeys(POSSESSIVES, OWNER),
    **dict.fromkeys(REFLEXIVES, SELF),
}
_NOUN, _VERB, _AUX, _ADJ = (POS_IDS[tag] for tag in ("NOUN", "VERB", "AUX", "ADJ"))
_QUANTIFIERS = ("some", "much", "any", "very", "too", "so", "no", "lot", "lots", "of", "this")
_ALWAYS_VERBS = ("does", "has", "is", "goes", "makes", "takes", "gives", "gets", "says", "keeps")
_BEFORE_NOUN = ARTICLES | POSSESSIVES - {"her"}
_BEFORE_PARTICIPLE = ("have", "be", "'ve", "'s", "'d")


class Edit(NamedTuple):
    """How a near miss was made from a usual wording."""

    wording: int
    part: int
    change: int
    # In the usual wording.
    place: int


class NearMiss(NamedTuple):
    id: str | None
    start: int
    end: int
    found: str
    suggestion: str
    # The usual wording, uninflected.
    phrase: str
    problem: str


@dataclass(frozen=True)
class Keys:
    """Words as wordings are compared: a verb is its lemma, and a noun keeps its number."""

    lemmas: Lemmas
    tags: Mapping[str, int]

    def of(self, word: str) -> str:
        is_verb = word not in self.lemmas.nouns or word in _ALWAYS_VERBS
        return _SAME.get(word) or (self.lemmas.verbs.get(word, word) if is_verb else word)

    def is_infinitive(self, word: str) -> bool:
        return word in self.lemmas.base_verbs

    def is_noun(self, word: str) -> bool:
        return word.isalpha() and word not in self.tags and word not in FUNCTION_WORDS

    def search(self, trie: Trie, tokens: Tokens) -> Matches:
        """A gap may hold only adjectives and determiners."""
        words, ids = tokens.folded, tokens.form_ids

        def where(values: Iterable[bool]) -> Bools:
            return np.fromiter(values, bool, len(words))[ids]

        stems = np.array([trie.stems.get(self.of(word), NO_WORD) for word in words], np.int32)[ids]
        is_infinitive = where(w == "to" for w in words) & np.roll(
            where(map(self.is_infinitive, words)), -1
        )
        stems[is_infinitive] = trie.stems.get(INFINITIVE, NO_WORD)
        found = trie.match(stems, tokens.sentence_offsets, one_gap=True)
        is_firm = ~where(
            self.tags.get(w) == _ADJ or w in _QUANTIFIERS or w in _BEFORE_NOUN for w in words
        )
        (_, starts, bits), kept = found, np.ones(len(found.starts), bool)
        for step in range(1, int(bits.max(initial=0)).bit_length()):
            is_skipped = (bits >> step > 0) & (bits >> step & 1 == 0)
            kept &= ~(is_skipped & is_firm[np.minimum(starts + step, len(ids) - 1)])
        return Matches(*(column[kept] for column in found))


@dataclass(frozen=True)
class Checker:
    keys: Keys
    trie: Trie
    # A row of `Edit` for each entry of the trie, the surest first. A usual wording has none.
    edits: Ints
    wordings: list[str]
    # Verbs' forms, the commonest first.
    forms: list[str]

    def check(self, documents: Sequence[Document]) -> Iterator[list[NearMiss]]:
        """Each document's, in order."""
        tokens = tokenise(documents, "en")
        entries, starts, bits = self.keys.search(self.trie, tokens)
        ends = starts + np.frexp(bits)[1]
        ends -= np.array([word in _PAUSES for word in tokens.folded], bool)[
            tokens.form_ids[ends - 1]
        ]
        # How far the usual wordings that begin at or before each token reach.
        is_usual, reach = entries >= len(self.edits), np.zeros(len(tokens.form_ids), np.int64)
        np.maximum.at(reach, starts[is_usual], ends[is_usual])
        misses = np.flatnonzero(~is_usual & (np.maximum.accumulate(reach)[starts] < ends))
        firsts = tokens.sentence_offsets[tokens.document_offsets]
        found: list[list[NearMiss]] = [[] for _ in documents]
        taken: set[int] = set()
        for at in sorted(misses.tolist(), key=lambda at: (-int(bits[at]).bit_count(), entries[at])):
            members, edit = (
                places_of(int(starts[at]), int(bits[at])),
                Edit(*self.edits[entries[at]].tolist()),
            )
            if taken.isdisjoint(members) and self._fits(tokens, members, edit):
                taken.update(members)
                owner = int(np.searchsorted(firsts, members[0], "right")) - 1
                found[owner].append(self._described(documents[owner], tokens, members, edit))
        return map(sorted, found)

    def _fits(self, tokens: Tokens, members: list[int], edit: Edit) -> bool:
        """Whether the words around it let it be the expression at all."""
        keys, part, words = self.keys, PARTS[edit.part], [_word(tokens, at) for at in members]
        before, after = _word(tokens, members[0] - 1), _word(tokens, members[-1] + 1)
        is_name = any(tokens.forms[tokens.form_ids[at]][0].isupper() for at in members[1:])
        is_open = words[-1].isalpha() and words[-1] not in FUNCTION_WORDS
        is_compound = "-" in (before, after) or (is_open and (after == "'s" or keys.is_noun(after)))
        is_noun = keys.tags.get(words[0]) == _VERB and (before in _BEFORE_NOUN or before == "of")
        # After a content word, a first preposition may be that word's own.
        is_governed = (part, edit.place) == ("preposition", 0) and (
            is_open and before.isalpha() and before not in FUNCTION_WORDS
        )
        has_gap = members[-1] - members[0] >= len(members)
        is_loose = has_gap and (part != "verb" or _word(tokens, members[0] + 1) == "of")
        return not (is_name or is_compound or is_noun or is_governed or is_loose)

    def _described(
        self, document: Document, tokens: Tokens, members: list[int], edit: Edit
    ) -> NearMiss:
        usual, text = self.wordings[edit.wording].split(), document.text
        members = members[:-1] if self.keys.of(_word(tokens, members[-1])) == PAUSE else members
        start, end = int(tokens.starts[members[0]]), int(tokens.ends[members[-1]])
        at, right = (
            members[min(edit.place, len(members) - 1)],
            usual[min(edit.place, len(usual) - 1)],
        )
        low, high = int(tokens.starts[at]), int(tokens.ends[at])
        if edit.change == ADDED:
            # The space after it goes too, or at the end the one before.
            low, high, right = (
                (low, int(tokens.starts[at + 1]), "")
                if at < members[-1]
                else (int(tokens.ends[at - 1]), high, "")
            )
        elif edit.change == DROPPED:
            at = members[edit.place - 1]
            low = high = int(tokens.ends[at])
            right = " " + _article(right, _word(tokens, at + 1))
        elif PARTS[edit.part] == "verb":
            earlier = (self.keys.of(_word(tokens, at - step)) for step in (1, 2))
            right = self._inflected(
                right, _word(tokens, at), any(w in _BEFORE_PARTICIPLE for w in earlier)
            )
        else:
            right = _article(right, _word(tokens, at + 1))
        suggestion = text[start:low] + right + text[high:end]
        if text[start].isupper():
            suggestion = suggestion[0].upper() + suggestion[1:]
        phrase = self.wordings[edit.wording]
        return NearMiss(
            document.id, start, end, text[start:end], suggestion, phrase, PARTS[edit.part]
        )

    def _inflected(self, word: str, model: str, is_participle: bool) -> str:
        """The verb in the form that another has."""
        verb = self.keys.of(word)
        if self.keys.of(model) == model:
            return verb
        ending = next((e for e in ("ing", "s") if model.endswith(e)), "")
        forms = [form for form in self.forms if self.keys.lemmas.verbs[form] == verb]
        forms = [
            f for f in forms if (f.endswith(ending) if ending else not f.endswith(("ing", "s")))
        ]
        return min(
            forms, key=lambda form: form.endswith(("n", "ne")) != is_participle, default=verb
        )


def _word(tokens: Tokens, at: int) -> str:
    return tokens.folded[tokens.form_ids[at]] if 0 <= at < len(tokens.form_ids) else ""


def _article(word: str, following: str) -> str:
    if word not in ("a", "an"):
        return word
    has_vowel = following.startswith((*"aeio", "hour", "hon", "um", "un", "up", "ur", "ug"))
    return "an" if has_vowel and not following.startswith(("uni", "eu", "one")) else "a"


def checker_in(tables: Mapping[str, Any], keys: Keys) -> Checker:
    stems = {stem: number for number, stem in enumerate(unpack(tables["stems"]))}
    edge_stems, sizes = tables["edge_stems"].astype(np.int32), tables["edge_counts"]
    # Nodes are numbered in the order of their edges.
    targets = np.arange(len(stems), len(stems) + len(edge_stems), dtype=np.int32)
    offsets = np.append(0, sizes.cumsum()).astype(np.int32)
    trie = Trie(stems, offsets, edge_stems, targets, tables["node_entries"], tables["node_gaps"])
    return Checker(
        keys, trie, tables["edits"].T, unpack(tables["wordings"]), unpack(tables["forms"])
    )


@cache
def shipped_checker() -> Checker:
    with np.load(SHIPPED_MODEL / TABLE) as tables:
        return checker_in(tables, Keys(shipped_lemmas("en"), shipped_word_tags("en")))
