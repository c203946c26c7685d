"""Turns annotated sentences and a store into a model's knowledge and its training arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from setphrase.core.arrays import Floats, Ints
from setphrase.corpus.matching.matcher import Candidates
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.reading.annotated import AnnotatedSentence
from setphrase.corpus.syntax import POS_IDS, relation_id
from setphrase.corpus.tokens.batch import Tokens
from setphrase.models.identifier.evaluation import expression_key
from setphrase.models.identifier.features import Features, WordStatistics
from setphrase.models.identifier.inference import Inputs
from setphrase.models.identifier.knowledge import Knowledge
from setphrase.models.identifier.phrasicon import Phrasicon
from setphrase.models.identifier.training.candidate_targets import candidate_targets
from setphrase.models.identifier.training.frame_grammar import compile_frames
from setphrase.models.identifier.training.gazetteers import (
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
# Channels of the gazetteer; the first is the phrase list.
_ANNOTATED, _TAUGHT = 1, 2


class Examples(NamedTuple):
    """The first five have a row for each token."""

    features: Features
    targets: ExpressionTargets
    pos: Ints
    heads: Ints
    relations: Ints
    sentence_offsets: Ints
    # How many times an epoch shows each sentence, on average.
    repeats: Floats
    # Those of which something is known, in order: the rows of `Candidates`, and a probability.
    candidates: Ints
    candidate_targets: Floats


class DevSet(NamedTuple):
    sentences: Sequence[AnnotatedSentence]
    inputs: Inputs


@dataclass(frozen=True, kw_only=True)
class Resources:
    """What a new model is given besides annotated sentences."""

    language: str
    statistics: WordStatistics
    lemmas: Lemmas
    phrases: Sequence[str] = ()
    frame_grammar: str = ""
    pipeline: "Language | None" = None
    phrasicon: Phrasicon | None = None


def dev_set(knowledge: Knowledge, sentences: Sequence[AnnotatedSentence]) -> DevSet:
    return DevSet(sentences, knowledge.inputs(Tokens.from_words([s.words for s in sentences])))


def _examples(
    knowledge: Knowledge, sentences: Sequence[AnnotatedSentence], matches: Floats | None = None
) -> Examples:
    inputs = knowledge.inputs(Tokens.from_words([s.words for s in sentences]), matches)
    offsets = inputs.sentence_offsets
    pos, heads, relations = np.full((3, offsets[-1]), UNKNOWN, np.int32)
    for start, sentence in zip(offsets.tolist(), sentences, strict=False):
        tokens = slice(start, start + len(sentence.words))
        if sentence.tags:
            pos[tokens] = [POS_IDS.get(tag, UNKNOWN) for tag in sentence.tags]
        if sentence.heads:
            heads[tokens] = sentence.heads
        if sentence.relations:
            relations[tokens] = list(map(relation_id, sentence.relations))
    is_taught = np.array([sentence.teacher_scores is not None for sentence in sentences])
    is_annotated = ~is_taught & np.array([sentence.coverage != "none" for sentence in sentences])
    repeats = np.where(is_annotated & is_taught.any(), _REPEATS_AMONG_TAUGHT, 1.0)
    repeats *= [sentence.weight for sentence in sentences]
    candidates, known = np.empty((len(Candidates._fields), 0), np.int64), np.empty(0, np.float32)
    if knowledge.phrasicon and inputs.candidates:
        known = candidate_targets(sentences, inputs, knowledge.phrasicon)
        order = np.argsort(inputs.candidates.starts, kind="stable")
        order = order[~np.isnan(known[order])]
        candidates, known = np.stack(inputs.candidates.where(order)), known[order]
    targets = expression_targets(sentences)
    return Examples(
        inputs.features, targets, pos, heads, relations, offsets, repeats, candidates, known
    )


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
        phrasicon=resources.phrasicon,
    )
    matches = [
        by_people.held_out_features(channels, _ANNOTATED),
        by_teacher.held_out_features(channels, _TAUGHT),
        knowledge.gazetteer.features(Tokens.from_words([s.words for s in unmarked]), lemmas),
    ]
    return knowledge, _examples(knowledge, annotated + taught + unmarked, np.concatenate(matches))


def prepare_fine_tuning(
    sentences: Sequence[AnnotatedSentence], base: Knowledge
) -> tuple[Knowledge, Examples]:
    """The base model's words and gazetteer stay, as its weights were fitted to them."""
    return replace(base, seen=base.seen | _seen(sentences, base.lemmas)), _examples(base, sentences)
