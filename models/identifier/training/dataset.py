"""Turns annotated sentences and a store into a model's knowledge and its training arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from setphrase.core.arrays import Floats, Ints
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.reading.annotated import AnnotatedSentence
from setphrase.corpus.tokens.batch import Tokens
from setphrase.models.identifier.evaluation import expression_key
from setphrase.models.identifier.features import Features, WordStatistics
from setphrase.models.identifier.inference import lexicon_features
from setphrase.models.identifier.model import Knowledge
from setphrase.models.identifier.syntax import POS_IDS, parse
from setphrase.models.identifier.training.frame_grammar import compile_frames
from setphrase.models.identifier.training.lexicons import (
    Attestations,
    join_channels,
    listed_channel,
    phrase_words,
)
from setphrase.models.identifier.training.targets import ExpressionTargets, expression_targets

if TYPE_CHECKING:
    from spacy.language import Language

UNKNOWN = -100
# Annotation is scarcer than a teacher's output, and better.
_REPEATS_AMONG_TAUGHT = 2
# Channels of the lexicon; the first is the phrase list.
_ANNOTATED, _TAUGHT = 1, 2


class Examples(NamedTuple):
    """The first four have a row for each token."""

    features: Features
    targets: ExpressionTargets
    pos: Ints
    heads: Ints
    sentence_offsets: Ints
    # How many times an epoch shows each sentence.
    repeats: Ints


class DevSet(NamedTuple):
    sentences: Sequence[AnnotatedSentence]
    features: Features
    sentence_offsets: Ints


@dataclass(frozen=True, kw_only=True)
class Resources:
    """What a new model is given besides annotated sentences."""

    language: str
    statistics: WordStatistics
    lemmas: Lemmas
    phrases: Sequence[str] = ()
    frame_grammar: str = ""
    pipeline: "Language | None" = None


def _features(
    knowledge: Knowledge, sentences: Sequence[AnnotatedSentence], matches: Floats | None = None
) -> tuple[Features, Ints]:
    tokens = Tokens.from_words([sentence.words for sentence in sentences])
    if matches is None:
        matches = lexicon_features(tokens, knowledge.lexicon, knowledge.lemmas)
    # Predicted tags and heads, never annotated ones: that is what the model will get in use.
    syntax = parse(knowledge.pipeline, tokens.sentences()) if knowledge.pipeline else None
    return knowledge.statistics.features(tokens, matches, syntax), tokens.sentence_offsets


def dev_set(knowledge: Knowledge, sentences: Sequence[AnnotatedSentence]) -> DevSet:
    return DevSet(sentences, *_features(knowledge, sentences))


def _examples(
    knowledge: Knowledge, sentences: Sequence[AnnotatedSentence], matches: Floats | None = None
) -> Examples:
    features, offsets = _features(knowledge, sentences, matches)
    pos, heads = np.full((2, offsets[-1]), UNKNOWN, np.int32)
    for start, sentence in zip(offsets.tolist(), sentences, strict=False):
        tokens = slice(start, start + len(sentence.words))
        if sentence.tags:
            pos[tokens] = [POS_IDS.get(tag, UNKNOWN) for tag in sentence.tags]
        if sentence.heads:
            heads[tokens] = sentence.heads
    is_taught = np.array([sentence.teacher_scores is not None for sentence in sentences])
    is_annotated = ~is_taught & np.array([sentence.coverage != "none" for sentence in sentences])
    repeats = np.where(is_annotated & is_taught.any(), _REPEATS_AMONG_TAUGHT, 1)
    return Examples(features, expression_targets(sentences), pos, heads, offsets, repeats)


def _seen(sentences: Sequence[AnnotatedSentence], lemmas: Lemmas) -> frozenset[str]:
    return frozenset(expression_key(s, e, lemmas) for s in sentences for e in s.expressions)


def prepare(
    sentences: Sequence[AnnotatedSentence], resources: Resources
) -> tuple[Knowledge, Examples]:
    lemmas = resources.lemmas
    taught = [s for s in sentences if s.teacher_scores is not None]
    annotated = [s for s in sentences if s.teacher_scores is None and s.coverage != "none"]
    unmarked = [s for s in sentences if s.teacher_scores is None and s.coverage == "none"]
    listed = phrase_words(resources.phrases, resources.language)
    by_people, by_teacher = Attestations(annotated, lemmas), Attestations(taught, lemmas)
    channels = [listed_channel(listed, lemmas), by_people.channel(), by_teacher.channel()]
    # A listed plural such as "public relations" is no inflection. Other evidence takes much text.
    plurals = [words for words in listed if words[-1] in lemmas.nouns]
    invariant = plurals + by_teacher.invariant_spellings()
    knowledge = Knowledge(
        resources.language,
        resources.statistics,
        lemmas,
        join_channels(channels),
        compile_frames(resources.frame_grammar, lemmas),
        frozenset(" ".join(words) for words in invariant if tuple(lemmas.stems(words)) != words),
        _seen(annotated, lemmas),
        resources.pipeline,
    )
    matches = [
        by_people.held_out_features(channels, _ANNOTATED),
        by_teacher.held_out_features(channels, _TAUGHT),
        lexicon_features(Tokens.from_words([s.words for s in unmarked]), knowledge.lexicon, lemmas),
    ]
    return knowledge, _examples(knowledge, annotated + taught + unmarked, np.concatenate(matches))


def prepare_fine_tuning(
    sentences: Sequence[AnnotatedSentence], base: Knowledge
) -> tuple[Knowledge, Examples]:
    """The base model's words and lexicon stay, as its weights were fitted to them."""
    return replace(base, seen=base.seen | _seen(sentences, base.lemmas)), _examples(base, sentences)
