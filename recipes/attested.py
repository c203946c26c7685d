"""Adds to the phrasicon the listed phrases that occur in running text and are accepted there."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from public_data import PublicData

from setphrase.corpus.function_words import FUNCTION_WORDS, PARTICLES
from setphrase.corpus.kinds import STRONG_KINDS
from setphrase.corpus.matching import variation as v
from setphrase.corpus.matching.matcher import Matcher
from setphrase.corpus.matching.trie import places_of
from setphrase.corpus.patterns import without_edge_objects, wordings_of
from setphrase.corpus.reading.annotated import AnnotatedSentence, Judgement
from setphrase.corpus.tokens.batch import Tokens
from setphrase.models.identifier.phrasicon import Phrasicon
from setphrase.models.identifier.training.candidate_targets import PLAIN, core_of
from setphrase.models.identifier.training.phrasicon_files import PhrasiconEntry, compile_phrasicon

# A listed phrase is kept if this share of its uses is marked.
ACCEPTED_SHARE = 0.4
# A written entry's kind becomes a weak one if the labels have this many uses of it, and mark
# less than this share of them as a strong expression.
TELLING_USES, STRONG_SHARE = 5, 0.4
_VARIABLE = r"\b(?:an?|the|(?:some)?one's|some(?:one|thing|body))\b|[-\"]"


def _key(public: PublicData, phrase: str) -> tuple[str, ...]:
    return tuple(public.lemmas.stems(re.sub(_VARIABLE, " ", phrase.lower()).split()))


@cache
def listed_phrases(public: PublicData) -> tuple[list[str], set[str]]:
    """Those that the phrasicon lacks, each in one spelling, and which of them are idioms."""
    idioms = public.phrase_list("wiktionary-idioms.txt")
    others = [*public.wordnet_phrases(), *public.phrase_list("wiktionary-multiword.txt")]
    others += public.phrase_list("propbank-multiword.tsv")
    written = {_key(public, w) for entry in public.phrasicon for w in wordings_of(entry.pattern)}
    by_key: dict[tuple[str, ...], str] = {}
    for phrase in map(without_edge_objects, [*idioms, *sorted(others, key=len)]):
        if re.fullmatch("[a-z' -]+", phrase) and len(key := _key(public, phrase)) > 1:
            by_key.setdefault(key, phrase)
    phrases = sorted(phrase for key, phrase in by_key.items() if key not in written)
    return phrases, {*map(without_edge_objects, idioms)} & {*phrases}


def listed_matcher(public: PublicData, phrases: list[str]) -> Phrasicon:
    """Nearly exact, since nothing is known of them yet."""
    entries = [([p], PLAIN | v.OBJECT_ADDED * (p.rpartition(" ")[2] in PARTICLES)) for p in phrases]
    matcher, nothing = Matcher.compile(entries, public.lemmas, "en"), np.empty(0)
    return Phrasicon(matcher, public.word_tags, phrases, [], [], nothing, nothing)


def _uses(
    phrasicon: Phrasicon, sentences: Sequence[AnnotatedSentence]
) -> Iterator[tuple[str, int, list[int], str | None]]:
    """Each plain match's citation, sentence and members, and the kind that it is marked as."""
    tokens = Tokens.from_words([sentence.words for sentence in sentences])
    found, offsets = phrasicon.candidates(tokens), tokens.sentence_offsets
    found = found.where(found.variations & ~(PLAIN | v.OBJECT_ADDED) == 0)
    owners = np.searchsorted(offsets, found.starts, "right") - 1
    rows = found.entries, owners, found.starts - offsets[owners], found.member_bits
    for entry, owner, start, bits in zip(*(column.tolist() for column in rows), strict=True):
        sentence, members = sentences[owner], places_of(start, bits)
        core = core_of(sentence.words, members)
        cores = [(core_of(sentence.words, e.members), e.kind) for e in sentence.expressions]
        # Within a longer expression it says nothing of itself.
        if not any(core < other for other, kind in cores if kind != "collocation"):
            kinds = sorted(
                (kind for other, kind in cores if other == core), key="collocation".__eq__
            )
            yield phrasicon.citations[entry], owner, members, kinds[0] if kinds else None


def attest(
    public: PublicData, labelled: list[AnnotatedSentence], taught: list[AnnotatedSentence]
) -> tuple[list[PhrasiconEntry], list[AnnotatedSentence]]:
    """The attested entries, and `taught` with the teacher's judgement of each listed idiom."""
    (phrases, idioms), taught = listed_phrases(public), list(taught)
    marks: dict[str, Counter[str | None]] = defaultdict(Counter)
    for phrase, owner, members, kind in _uses(listed_matcher(public, phrases), taught + labelled):
        words = phrase.split()
        if phrase in idioms and owner < len(taught) and len({*words} - FUNCTION_WORDS) > 1:
            # The teacher can tell that an idiom is meant, even one that it wouldn't have found.
            odds = np.exp(taught[owner].teacher_scores[members, -1].astype(float).mean())
            if not kind and odds > 1:
                kind = "verbal-idiom" if words[0] in public.lemmas.base_verbs else "fixed"
                judged = [
                    *taught[owner].judgements,
                    Judgement(tuple(members), odds / (1 + odds), phrase),
                ]
                taught[owner] = replace(taught[owner], judgements=judged)
        marks[phrase][kind] += 1
    entries = []
    for phrase, kinds in sorted(marks.items()):
        total = kinds.total()
        share = 1 - kinds.pop(None, 0) / total
        if share >= ACCEPTED_SHARE and (kind := kinds.most_common(1)[0][0]) != "name":
            # Coarse, or it would give away the very labels that the network learns from.
            entries.append(PhrasiconEntry(phrase, kind, 0.65 if total < 5 else round(share, 1)))
    return entries, taught


def with_annotators_strength(
    public: PublicData, labelled: list[AnnotatedSentence]
) -> list[PhrasiconEntry]:
    """The written entries. STREUSLE's guidelines count some, such as "look for", as only weak."""
    phrasicon = compile_phrasicon(public.phrasicon, public.lemmas, public.word_tags, "en")
    matches, strong, verdicts = Counter(), Counter(), defaultdict(list)
    for phrase, _, _, kind in _uses(phrasicon, labelled):
        matches[phrase] += 1
        strong[phrase] += kind in STRONG_KINDS
    for use in public.judged_uses():
        if use.members[-1] - use.members[0] < len(use.members):
            verdicts[use.idiom].append(use.is_figurative)
    entries = []
    for entry in public.phrasicon:
        phrase = entry.citation
        uses = matches[phrase] * np.mean(verdicts[phrase] or [entry.prior])
        is_weak = uses >= TELLING_USES and strong[phrase] < STRONG_SHARE * uses
        if is_weak and entry.kind in STRONG_KINDS:
            entry = entry._replace(kind="bundle" if entry.function else "collocation")
        entries.append(entry)
    return entries
