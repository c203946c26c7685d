"""What annotated sentences say of the phrasicon's candidates in them."""

from collections.abc import Sequence

import numpy as np

from setphrase.core.arrays import Floats
from setphrase.corpus.kinds import KINDS, STRONG_KINDS, VERBAL_KINDS
from setphrase.corpus.matching import variation as v
from setphrase.corpus.matching.trie import places_of
from setphrase.corpus.reading.annotated import AnnotatedSentence
from setphrase.models.identifier.inference import Inputs
from setphrase.models.identifier.phrasicon import Phrasicon
from setphrase.models.identifier.selection import VARIABLE_WORDS

PLAIN = v.INFLECTED | v.HYPHENATED | v.OBJECT_DROPPED | v.NO_VERB


def core_of(words: Sequence[str], members: Sequence[int]) -> frozenset[int]:
    return frozenset(at for at in members if words[at].lower() not in VARIABLE_WORDS)


def candidate_targets(
    sentences: Sequence[AnnotatedSentence], inputs: Inputs, phrasicon: Phrasicon
) -> Floats:
    """The probability of being a use of its entry, or NaN if that isn't known."""
    assert inputs.candidates
    entries, starts, bits, _, variations = inputs.candidates
    owners = np.searchsorted(inputs.sentence_offsets, starts, "right") - 1
    rows = owners, entries, starts - inputs.sentence_offsets[owners], bits, variations
    targets = [
        _target(sentences[owner], places_of(start, own), entry, variation, phrasicon)
        for owner, entry, start, own, variation in zip(*(c.tolist() for c in rows), strict=True)
    ]
    return np.array(targets, np.float32)


def _target(
    sentence: AnnotatedSentence,
    members: list[int],
    entry: int,
    variation: int,
    phrasicon: Phrasicon,
) -> float:
    core, kind = core_of(sentence.words, members), KINDS[phrasicon.kinds[entry]]
    for judgement in sentence.judgements:
        judged = core_of(sentence.words, judgement.members)
        if judgement.phrase:
            if judgement.phrase == phrasicon.citations[entry] and judged == core:
                return judgement.probability
        # Such a judgement's words may include a filler, or leave out a function word.
        elif (judged == core and judged) or (
            len(judged & core) > 1 and _is_near(judged, core, members)
        ):
            return judgement.probability
    if sentence.coverage == "none" or (sentence.coverage == "verbal" and kind not in VERBAL_KINDS):
        return np.nan
    marked = [core_of(sentence.words, expression.members) for expression in sentence.expressions]
    is_written = phrasicon.is_written[entry]
    if core in marked:
        # Other entries may have these words too, with another article.
        return np.nan if variation & v.DETERMINER_CHANGED and kind != "light-verb" else 1
    if not is_written:
        return 0
    # Annotators pass over most weak expressions, and a teacher over idioms that it doesn't know.
    if kind not in STRONG_KINDS or sentence.teacher_scores is not None:
        return np.nan
    if any(len(core & other) > 1 for other in marked):
        return 0 if len(core) == 2 else np.nan
    return np.nan if phrasicon.priors[entry] == 1 and not variation & ~PLAIN else 0


def _is_near(judged: frozenset[int], core: frozenset[int], members: list[int]) -> bool:
    is_within = members[0] <= min(judged) and max(judged) <= members[-1]
    return is_within and len(core - judged) <= 1
