"""Marks the phrases of a user's lexicon or a store's inventory, beside those of the model."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from setphrase.core.arrays import Ints
from setphrase.corpus.documents import ListedPhrase
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.tokens.batch import Tokens
from setphrase.corpus.tokens.spelling import ANY_NUMBER, SLOT
from setphrase.corpus.tokens.tokeniser import tokenise_texts
from setphrase.corpus.tokens.traits import WORD
from setphrase.models.identifier.lexicon import LONGEST_MATCH, NO_WORD, Lexicon, places_of
from setphrase.models.identifier.spans import Finding
from setphrase.models.identifier.syntax import POS_TAGS

# A dictionary's placeholders become symbols, which no folded word is spelled like.
_OWNER, _SELF = "OWNER", "SELF"
_SYMBOLS = {SLOT, ANY_NUMBER, _OWNER, _SELF}
_PLACEHOLDERS = (
    (re.compile(r"\b(?:one|someone|somebody|sb)['’]s\b"), _OWNER),
    (re.compile(r"\boneself\b"), _SELF),
)
_OBJECT = re.compile(r"(?<=\S) (?:someone|somebody|something|sb|sth|…)(?= \S)")
_CLASSES = {
    "an": "a",
    **dict.fromkeys(["my", "your", "his", "her", "its", "our", "their"], _OWNER),
    **dict.fromkeys([f"{w}self" for w in ("my", "your", "him", "her", "it", "one")], _SELF),
    **dict.fromkeys([f"{w}selves" for w in ("our", "your", "them")], _SELF),
}
_GAPPY_KINDS = ("verbal-idiom", "phrasal-verb", "light-verb")
_UNINFLECTED_KINDS = ("fixed", "name", "boilerplate")
_NOMINAL = {"PRON", "DET", "NOUN", "PROPN", "ADJ", "NUM"}
_LONGEST_OBJECT = 4


class Origin(NamedTuple):
    """Where a list is from. Each of a corpus's entries is one spelling of a phrase."""

    name: str
    citations: Sequence[str] | None = None
    scores: Sequence[float] | None = None


class PhraseMatcher:
    def __init__(
        self, entries: Sequence[ListedPhrase], lemmas: Lemmas, language: str, origin: Origin
    ) -> None:
        self._entries, self._lemmas, self._origin = entries, lemmas, origin
        self._rejected = {entry.phrase.lower() for entry in entries if entry.is_rejected}
        text = "\n".join(" ".join(entry.phrase.split()) for entry in entries)
        for placeholder, symbol in _PLACEHOLDERS:
            text = placeholder.sub(symbol, text)
        texts = _OBJECT.sub("", text).split("\n")[: len(entries)]
        self._takes_object = [
            len(a) != len(b) for a, b in zip(texts, text.split("\n"), strict=False)
        ]
        tokens = tokenise_texts(texts, language)
        words = [
            f if f in _SYMBOLS else w for f, w in zip(tokens.forms, tokens.folded, strict=True)
        ]
        self._words = np.array(words, object)[tokens.form_ids]
        self._offsets = offsets = tokens.sentence_offsets[tokens.document_offsets]
        usable = np.flatnonzero((np.diff(offsets) > 0) & (np.diff(offsets) <= LONGEST_MATCH))
        verbs = set(lemmas.verbs.values())
        gaps = [self._may_have_gap(number, verbs) for number in usable.tolist()]
        starts, ends = offsets[usable], offsets[usable + 1]
        self._trie, nodes = Lexicon.of_runs(
            self._stems(words), tokens.form_ids, starts, ends, np.array(gaps, bool)
        )
        # Entries with the same stems end at one node, which knows only one of them.
        self._alike = defaultdict(list)
        for known, number in zip(
            self._trie.node_entries[nodes].tolist(), usable.tolist(), strict=True
        ):
            self._alike[known].append(number)

    def _may_have_gap(self, number: int, verbs: set[str]) -> bool:
        entry = self._entries[number]
        if self._origin.citations is not None:
            return False
        is_verbal = entry.kind is None and self._words[self._offsets[number]] in verbs
        return (
            is_verbal
            or entry.kind in _GAPPY_KINDS
            or self._takes_object[number]
            or entry.is_rejected
        )

    def _stems(self, words: Sequence[str]) -> list[str]:
        return [
            ANY_NUMBER if "0" <= stem < ":" else _CLASSES.get(stem, stem)
            for stem in self._lemmas.stems(words)
        ]

    def _spelled_alike(self, number: int, words: list[str]) -> bool:
        """Equal stems aren't enough: "at times" is no form of "at time"."""
        listed = self._words[self._offsets[number] : self._offsets[number + 1]]
        entry = self._entries[number]
        inflects = entry.kind not in _UNINFLECTED_KINDS and self._origin.citations is None
        verbs, nouns = self._lemmas.verbs, self._lemmas.nouns
        return all(
            ours == theirs
            or ours in _SYMBOLS
            or ours in ("a", "an")
            or (inflects and ours in (verbs.get(theirs), nouns.get(theirs)))
            for ours, theirs in zip(listed, words, strict=True)
        )

    def matches(self, tokens: Tokens) -> Iterator[tuple[int, list[int]]]:
        """Each entry's number and tokens, wherever it is spelled out, with any gap."""
        ids = self._trie.number(self._stems(tokens.folded))
        ids[(ids < 0) & (tokens.traits & WORD == 0)] = NO_WORD
        found = self._trie.match(ids[tokens.form_ids], tokens.sentence_offsets, slots=True)
        for known, start, bits in zip(*(column.tolist() for column in found), strict=True):
            members = places_of(start, bits)
            words = [tokens.folded[tokens.form_ids[member]] for member in members]
            for number in self._alike[known]:
                if self._spelled_alike(number, words):
                    yield number, members

    def _finding(self, number: int, members: list[int], kind: str) -> Finding:
        words = self._words[self._offsets[number] : self._offsets[number + 1]]
        # What fills an inner slot is a gap.
        members = [
            m
            for m, w in zip(members, words, strict=True)
            if w != SLOT or m in (members[0], members[-1])
        ]
        name, citations, scores = self._origin
        phrase = citations[number] if citations else self._entries[number].phrase
        return Finding(members, phrase, kind, scores[number] if scores else 1.0, name)

    def overrule(self, findings: list[Finding], tokens: Tokens, pos: Ints) -> list[Finding]:
        """Add every use of an accepted entry, and remove every use of a rejected one."""
        by_members = {
            tuple(f.members): f for f in findings if f.phrase.lower() not in self._rejected
        }
        rejected = []
        for number, members in self.matches(tokens):
            entry, same = self._entries[number], by_members.get(tuple(members))
            tags = [POS_TAGS[tag] for tag in pos[members[0] : members[-1] + 2].tolist()]
            is_broken = members[-1] - members[0] >= len(members)
            if entry.is_rejected:
                rejected += [members, self._finding(number, members, "").members]
            elif same or not is_broken or _is_likely_gap(members, tags):
                kind = entry.kind or (
                    same.kind if same else _guess_kind(entry.phrase, members, tags)
                )
                finding = self._finding(number, members, kind)
                by_members.pop(tuple(members), None)
                by_members[tuple(finding.members)] = finding
        for members in rejected:
            by_members.pop(tuple(members), None)
        return list(by_members.values())

    def supplement(self, findings: list[Finding], tokens: Tokens) -> list[Finding]:
        """Add uses, the longest first, that lie neither inside an expression nor across one."""
        covering: dict[int, list[Finding]] = defaultdict(list)
        for finding in findings:
            for member in finding.members:
                covering[member].append(finding)
        added = []
        for number, members in sorted(self.matches(tokens), key=lambda match: -len(match[1])):
            others = [other for member in members for other in covering.get(member, ())]
            if all(_makes_room(other, members) for other in others):
                added.append(self._finding(number, members, self._entries[number].kind or ""))
                for member in members:
                    covering[member].append(added[-1])
        return findings + added


def _makes_room(other: Finding, members: list[int]) -> bool:
    if other.members == members:
        return False
    is_nested = members[0] <= other.members[0] and other.members[-1] <= members[-1]
    return is_nested or (other.kind == "bundle" and other.source == "model")


def _is_likely_gap(members: list[int], tags: list[str]) -> bool:
    """A verb's short object, or adjectives. `tags` run to one past the last member."""
    places = [member - members[0] for member in members]
    before, after = next((a, b) for a, b in pairwise(places) if b > a + 1)
    gap = set(tags[before + 1 : after])
    if tags[0] not in ("VERB", "AUX") or after - before > _LONGEST_OBJECT + 1:
        return False
    if tags[after] == "NOUN":
        return gap <= {"ADJ", "DET"}
    # In "put the book on the table", "on" has an object of its own.
    governs = len(members) == 2 and not _NOMINAL.isdisjoint(tags[after + 1 :])
    return before == 0 and gap <= _NOMINAL and not governs


def _guess_kind(phrase: str, members: list[int], tags: list[str]) -> str:
    own = [tags[member - members[0]] for member in members]
    if SLOT in phrase:
        return "bundle"
    if own[0] == "VERB" and own[-1] in ("ADP", "ADV") and len(own) == 2:
        return "phrasal-verb"
    if own[0] == "VERB":
        return "verbal-idiom"
    return "compound" if own[0] in ("NOUN", "ADJ") and own[-1] == "NOUN" else "fixed"
