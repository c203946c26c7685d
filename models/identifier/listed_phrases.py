"""Marks the phrases of a user's lexicon or a store's inventory, beside those of the model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from setphrase.core.arrays import Ints
from setphrase.corpus.documents import CorpusPhrase, ListedPhrase
from setphrase.corpus.function_words import POSSESSIVES
from setphrase.corpus.kinds import KINDS, VERBAL_KINDS
from setphrase.corpus.languages import Language, described
from setphrase.corpus.matching import variation as v
from setphrase.corpus.matching.matcher import Matcher
from setphrase.corpus.matching.trie import places_of
from setphrase.corpus.morphology import INVARIANT_KINDS, Lemmas
from setphrase.corpus.patterns import without_edge_objects, wordings_of
from setphrase.corpus.syntax import POS_TAGS
from setphrase.corpus.tokens.batch import Tokens
from setphrase.corpus.tokens.spelling import SLOT
from setphrase.models.identifier.spans import Finding

_VERBAL = (
    v.MODIFIED | v.DETERMINER_ADDED | v.DETERMINER_CHANGED | v.DETERMINER_DROPPED | v.REORDERED
)
# With any inserted word, these count only where the model marks the same words.
_DOUBTFUL = v.LOOSE | v.NO_VERB
_UNBROKEN = v.INFLECTED | v.HYPHENATED | v.OBJECT_DROPPED | v.NO_VERB


def _is_sure(variation: int) -> bool:
    return not variation & _DOUBTFUL or not variation & ~_UNBROKEN


def _matched_as(entry: ListedPhrase, lemmas: Lemmas) -> tuple[list[str], int]:
    """Its wordings, and the variation that it is allowed."""
    wordings, allowed = wordings_of(entry.phrase), v.HYPHENATED | v.OBJECT_DROPPED | _DOUBTFUL
    is_verb = wordings[0].partition(" ")[0].lower() in lemmas.base_verbs
    if entry.kind not in INVARIANT_KINDS:
        allowed |= v.INFLECTED
    if entry.kind in VERBAL_KINDS or (
        is_verb and (entry.kind == "collocation" or entry.kind not in KINDS)
    ):
        wordings = [short if " " in (short := without_edge_objects(w)) else w for w in wordings]
        allowed |= _VERBAL | v.OBJECT_ADDED * (
            entry.kind not in ("prepositional-verb", "collocation")
        )
    if entry.is_rejected:
        allowed |= v.MODIFIED | v.DETERMINER_ADDED | v.OBJECT_ADDED
    return wordings, allowed


def _matched_in(language: Language, entry: ListedPhrase, lemmas: Lemmas) -> tuple[list[str], int]:
    """Outside English any word may inflect, and a verb that is cited last may come first."""
    wordings, allowed = wordings_of(entry.phrase), v.HYPHENATED | v.OBJECT_DROPPED | v.NO_VERB
    if entry.kind in INVARIANT_KINDS and entry.kind != "name":
        return wordings, allowed
    allowed |= v.INFLECTED | v.REINFLECTED
    for words in [wording.split(" ") for wording in wordings]:
        *rest, verb = words
        if not language.is_verb_final and rest and lemmas.is_verb(words[0].lower()):
            allowed |= v.MODIFIED | v.OBJECT_ADDED | v.DETERMINER_ADDED
        elif language.infinitive_marker and rest and lemmas.is_verb(verb):
            orders = [*rest, language.infinitive_marker, verb], [verb, "something", *rest]
            wordings += map(" ".join, orders)
    return wordings, allowed


class Lexicon:
    """A user's decisions."""

    def __init__(self, entries: Sequence[ListedPhrase], lemmas: Lemmas, language: str) -> None:
        self._entries, self._is_verb_final = entries, described(language).is_verb_final
        self._rejected = {entry.phrase.lower() for entry in entries if entry.is_rejected}
        matched = _matched_as if language == "en" else partial(_matched_in, described(language))
        self._matcher = Matcher.compile([matched(e, lemmas) for e in entries], lemmas, language)

    def matches(self, tokens: Tokens, pos: Ints) -> Iterator[tuple[int, list[int], int]]:
        """Each use's entry, members and variation, the least varied last."""
        uses = self._matcher.find(tokens, pos)
        uses = uses.where((-uses.variations).argsort(kind="stable"))
        for number, start, bits, _, variation in zip(*(c.tolist() for c in uses), strict=True):
            yield number, places_of(start, bits), variation

    def sure_matches(self, tokens: Tokens, pos: Ints) -> list[list[int]]:
        """The members of the uses that need no model's word for them."""
        return [members for _, members, way in self.matches(tokens, pos) if _is_sure(way)]

    def overrule(self, findings: list[Finding], tokens: Tokens, pos: Ints) -> list[Finding]:
        """Add every use of an accepted entry, and remove every use of a rejected one."""

        def key(members: list[int]) -> tuple[int, ...]:
            """Spans that differ only in articles, possessives or auxiliaries are of one use."""
            kept = (
                at
                for at in members
                if POS_TAGS[pos[at]] not in ("DET", "AUX", "PUNCT")
                and tokens.folded[tokens.form_ids[at]] not in POSSESSIVES
            )
            return core if len(core := tuple(kept)) > 1 else tuple(members)

        by_use = defaultdict(list)
        for finding in findings:
            if finding.phrase.lower() not in self._rejected:
                by_use[key(finding.members)].append(finding)
        rejected = []
        for number, members, variation in self.matches(tokens, pos):
            entry, same = self._entries[number], by_use.get(use := key(members), [])
            if entry.is_rejected:
                rejected.append(use)
            elif same or _is_sure(variation):
                tags = [POS_TAGS[pos[at]] for at in members]
                tags = tags[::-1] if self._is_verb_final and tags[-1] == "VERB" else tags
                kind = entry.kind or (same[0].kind if same else _guess_kind(entry.phrase, tags))
                by_use[use] = [Finding(members, wordings_of(entry.phrase)[0], kind, 1.0, "lexicon")]
        for use in rejected:
            by_use.pop(use, None)
        return [finding for own in by_use.values() for finding in own]


class CorpusPhrases:
    """A store's phrases, each in the spellings that the store has."""

    def __init__(self, phrases: Sequence[CorpusPhrase], lemmas: Lemmas, language: str) -> None:
        self._phrases = phrases
        self._matcher = Matcher.compile([([p.spelling], 0) for p in phrases], lemmas, language)

    def supplement(self, findings: list[Finding], tokens: Tokens, pos: Ints) -> list[Finding]:
        """Add uses, the longest first, that lie neither inside an expression nor across one."""
        covering: dict[int, list[Finding]] = defaultdict(list)
        for finding in findings:
            for member in finding.members:
                covering[member].append(finding)
        added, uses = (
            [],
            zip(*(c.tolist() for c in self._matcher.find(tokens, pos)[:3]), strict=True),
        )
        for number, start, bits in sorted(uses, key=lambda use: -use[2].bit_length()):
            phrase, extent = self._phrases[number], list(range(start, start + bits.bit_length()))
            if all(_makes_room(other, extent) for at in extent for other in covering.get(at, ())):
                members = places_of(start, bits)
                added.append(Finding(members, phrase.citation, phrase.kind, phrase.score, "corpus"))
                for member in extent:
                    covering[member].append(added[-1])
        return findings + added


def _makes_room(other: Finding, members: list[int]) -> bool:
    if other.members == members:
        return False
    is_nested = members[0] <= other.members[0] and other.members[-1] <= members[-1]
    return is_nested or (other.kind == "bundle" and other.source == "model")


def _guess_kind(phrase: str, tags: list[str]) -> str:
    if SLOT in phrase:
        return "bundle"
    if tags[0] == "VERB":
        return "phrasal-verb" if tags[1:] in (["ADP"], ["ADV"]) else "verbal-idiom"
    return "compound" if tags[0] in ("NOUN", "ADJ") and tags[-1] == "NOUN" else "fixed"
