"""Builds the gazetteer whose matches a network sees, from phrase lists and annotated text."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from setphrase.core.arrays import Floats, owners_of
from setphrase.corpus.kinds import VERBAL_KINDS
from setphrase.corpus.matching.trie import member_bits
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.reading.annotated import AnnotatedSentence
from setphrase.corpus.tokens.batch import Tokens
from setphrase.corpus.tokens.tokeniser import tokenise_texts
from setphrase.models.identifier.gazetteer import MAX_ENTRY_WORDS, ROLES, Entry, Gazetteer

Words = tuple[str, ...]
# One source of evidence: for each phrase's stems, its weight and whether it may have a gap.
Channel = Mapping[Words, tuple[float, bool]]
_FOLDS = 10
# A phrase marked this often, nearly always in one spelling, is taken not to inflect.
_INVARIANT_COUNT, _INVARIANT_SHARE = 12, 0.97


def phrase_words(phrases: Sequence[str], language: str) -> list[Words]:
    """The folded words of each phrase that has several."""
    tokens = tokenise_texts(phrases, language)
    words = tokens.folded
    bounds = tokens.sentence_offsets[tokens.document_offsets]
    return [
        tuple(words[form] for form in forms)
        for forms in np.split(tokens.form_ids, bounds[1:-1])
        if 1 < len(forms) <= MAX_ENTRY_WORDS
    ]


def listed_channel(phrases: Sequence[Words], lemmas: Lemmas) -> Channel:
    """A listed phrase may have a gap if its first word can be a verb."""
    return {tuple(lemmas.stems(words)): (1.0, words[0] in lemmas.base_verbs) for words in phrases}


def join_channels(channels: Sequence[Channel]) -> Gazetteer:
    phrases = sorted(set(chain.from_iterable(channels)))
    values = [[channel.get(phrase, (0.0, False)) for channel in channels] for phrase in phrases]
    table = np.array(values, np.float32).reshape(len(phrases), len(channels), 2)
    gaps = (table[:, :, 1].sum(axis=1) > 0).tolist()
    return Gazetteer.build(list(map(Entry, phrases, gaps)), table[:, :, 0])


class Attestations:
    """How often each marked phrase is marked where its words occur, in each tenth of the text."""

    def __init__(self, sentences: Sequence[AnnotatedSentence], lemmas: Lemmas) -> None:
        self._lemmas = lemmas
        self._tokens = tokens = Tokens.from_words([sentence.words for sentence in sentences])
        self._folds = np.arange(len(sentences)) * _FOLDS // max(1, len(sentences))
        words = tokens.folded
        may_have_gap: dict[Words, bool] = defaultdict(bool)
        self._spellings: dict[Words, Counter[Words]] = defaultdict(Counter)
        marks = {}
        for index, sentence in enumerate(sentences):
            base = int(tokens.sentence_offsets[index])
            for expression in sentence.expressions:
                members = expression.members
                if len(members) <= MAX_ENTRY_WORDS:
                    spelling = tuple(words[tokens.form_ids[base + member]] for member in members)
                    phrase = tuple(lemmas.stems(spelling))
                    may_have_gap[phrase] |= expression.has_gap or expression.kind in VERBAL_KINDS
                    self._spellings[phrase][spelling] += 1
                    marks[base + members[0], member_bits(members)] = phrase, self._folds[index]
        self._entries = list(map(Entry, may_have_gap, may_have_gap.values()))
        numbers = {phrase: number for number, phrase in enumerate(may_have_gap)}
        self._marked, self._unmarked = np.zeros((2, len(numbers), _FOLDS))
        for phrase, part in marks.values():
            self._marked[numbers[phrase], part] += 1

        gazetteer = Gazetteer.build(self._entries, self._marked)
        matches = gazetteer.match(tokens, lemmas)
        owners = owners_of(tokens.sentence_offsets)[matches.starts]
        for entry, start, bits, owner in zip(
            *(a.tolist() for a in (*matches, owners)), strict=True
        ):
            # Unrelated words often stand around a gap, so only unbroken matches count against.
            is_unbroken = bits & (bits + 1) == 0
            if is_unbroken and sentences[owner].coverage == "all" and (start, bits) not in marks:
                self._unmarked[entry, self._folds[owner]] += 1

    def channel(self, without_fold: int | None = None) -> Channel:
        folds = np.arange(_FOLDS) != without_fold
        marked, unmarked = self._marked[:, folds].sum(1), self._unmarked[:, folds].sum(1)
        weights = (marked / (marked + unmarked + 1)).tolist()
        return {
            entry.stems: (weight, entry.may_have_gap)
            for entry, weight in zip(self._entries, weights, strict=True)
            if weight
        }

    def invariant_spellings(self) -> list[Words]:
        return [
            spelling
            for spellings in self._spellings.values()
            for spelling, count in spellings.items()
            if count >= max(_INVARIANT_COUNT, _INVARIANT_SHARE * spellings.total())
        ]

    def held_out_features(self, channels: Sequence[Channel], own: int) -> Floats:
        """Features of these very sentences, whose evidence is `channels[own]`.

        A network that saw a sentence's own marks in its features would learn to trust the gazetteer
        blindly. So each tenth gets the evidence of the other nine.
        """
        tokens = self._tokens
        features = np.zeros((len(tokens.form_ids), ROLES * len(channels)), np.float32)
        for part in np.unique(self._folds):
            gazetteer = join_channels([*channels[:own], self.channel(part), *channels[own + 1 :]])
            first, last = np.searchsorted(self._folds, [part, part + 1])
            offsets = tokens.sentence_offsets[first : last + 1]
            fold = slice(offsets[0], offsets[-1])
            features[fold] = gazetteer.features(tokens, self._lemmas, offsets)[fold]
        return features
