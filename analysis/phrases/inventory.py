"""A corpus's phrases: what the statistics and the identifier found, a row for each whole phrase."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from setphrase.analysis.corpus import Corpus
from setphrase.analysis.phrases.candidates import MARKED_SHARE, Candidate, find_candidates
from setphrase.analysis.phrases.cohesion import Cohesion, cohesion_of
from setphrase.analysis.phrases.columns import describe
from setphrase.analysis.phrases.grammar import grammar_of
from setphrase.analysis.phrases.marks import commonest
from setphrase.analysis.phrases.schema import SCHEMA
from setphrase.analysis.phrases.survey import Setting, Survey, distinct_contexts
from setphrase.analysis.uses import Spellings, spread_of
from setphrase.core.arrays import Bools, Floats, Ints
from setphrase.core.communicator import Communicator
from setphrase.core.executor import ThreadExecutor
from setphrase.corpus.store.search import Patterns
from setphrase.corpus.tokens.spelling import ANY_NUMBER, GAP

# What holds of this share of a phrase's uses is taken to be true of the phrase.
_USUALLY = 0.7
# A fragment has a life of its own if this share of its uses, and the minimum count, stand alone.
_OWN_SHARE = 0.2
# Of the minimum count, the share that must be in different contexts.
_VARIED_SHARE = 0.6
# The fewest tokens of boilerplate: a sentence, one at a document's edge, and other text there.
_BOILERPLATE_SENTENCE, _BOILERPLATE_EDGE_SENTENCE, _BOILERPLATE_EDGE = 8, 4, 12
# Handles, hashtags and links name things.
_ADDRESS = re.compile(r"[@#]\w|://|www\.")
# In salience: the weight of the identifier's word, less for its weak kinds; and of a phrase that is
# written as one hyphenated word.
_VOUCHED, _WEAKLY_VOUCHED, _ONE_WORD = 0.6, 0.18, 0.6


class _Evidence(NamedTuple):
    """For each candidate."""

    counts: Ints
    marked: Ints
    lengths: Ints
    cohesion: Cohesion
    setting: Setting
    contexts: Floats


def build_inventory(corpus: Corpus, min_count: int) -> pa.Table:
    """Unsorted."""
    grammar, comm = grammar_of(corpus.snapshot), corpus.comm
    candidates = find_candidates(corpus, grammar, min_count)
    if not candidates:
        return SCHEMA.empty_table()
    heads = [candidate.head for candidate in candidates]
    patterns = Patterns.of(heads)
    head_counts = np.array([c.spellings[head] for c, head in zip(candidates, heads, strict=True)])
    cohesion = cohesion_of(corpus, grammar, patterns, head_counts)
    counts = np.array([candidate.spellings.total() for candidate in candidates])
    marked = np.array([c.marks.kinds.total() if c.marks else 0 for c in candidates])
    is_sentence = np.array([candidate.is_only_sentence for candidate in candidates])
    has_number, has_gap = (
        np.logical_or.reduceat(patterns.among([symbol]), patterns.offsets[:-1])
        for symbol in (ANY_NUMBER, GAP)
    )
    is_whole = cohesion.is_whole & ~is_sentence & ~has_gap
    # Finding every "of the" would take longer than all the rest.
    has_chance = (
        is_whole | is_sentence | has_number | (marked >= MARKED_SHARE * _OWN_SHARE * counts)
    )
    spellings = Spellings(
        [
            sorted(c.spellings) if chance else []
            for c, chance in zip(candidates, has_chance, strict=True)
        ]
    )
    surveys = corpus.each(lambda part: Survey(part, spellings))
    settings = ThreadExecutor().map(
        lambda s: s.setting(capitalises_nouns=grammar.capitalises_nouns), surveys
    )
    evidence = _Evidence(
        counts,
        marked,
        patterns.lengths - has_gap,
        Cohesion(cohesion.measures, is_whole | (has_number & ~is_sentence)),
        Setting(*comm.sum(map(np.array, settings))),
        distinct_contexts(surveys, counts, comm),
    )
    is_boilerplate = _is_boilerplate(evidence, min_count)
    is_kept, is_marked, independent = _fold(
        surveys, spellings, evidence, is_boilerplate, min_count, comm
    )
    kinds = _kinds(candidates, evidence, is_marked, is_boilerplate, has_number)
    documents = comm.sum(
        spread_of(s.uses.where(s.is_original), len(kinds)).documents for s in surveys
    )
    columns = {
        "kind": kinds,
        "marked": marked,
        "salience": _salience(documents, candidates, evidence, kinds, is_marked, independent),
        **cohesion.measures,
    }
    return describe(corpus, candidates, spellings, surveys, columns, is_kept)


def _usually(setting: Setting, sort: Ints) -> Bools:
    return sort >= _USUALLY * np.maximum(setting.original, 1)


def _is_boilerplate(evidence: _Evidence, min_count: int) -> Bools:
    setting, lengths = evidence.setting, evidence.lengths
    is_sentence = _usually(setting, setting.whole_sentence)
    at_edge = _usually(setting, setting.at_document_edge)
    is_boilerplate: Bools = (setting.original >= min_count) & (
        (is_sentence & (lengths >= _BOILERPLATE_SENTENCE))
        | (is_sentence & at_edge & (lengths >= _BOILERPLATE_EDGE_SENTENCE))
        | (at_edge & (lengths >= _BOILERPLATE_EDGE))
    )
    return is_boilerplate


def _fold(
    surveys: list[Survey],
    spellings: Spellings,
    evidence: _Evidence,
    is_boilerplate: Bools,
    min_count: int,
    comm: Communicator,
) -> tuple[Bools, Bools, Ints]:
    """Which rows stay, which on the identifier's word, and their original uses that stand alone.

    The longest go first, and each that stays takes in the shorter ones inside its uses.
    """
    setting, original = evidence.setting, evidence.setting.original
    marked = evidence.marked * original / evidence.counts
    is_varied = (original >= min_count) & (evidence.contexts >= _VARIED_SHARE * min_count)
    beside_number = _usually(setting, setting.after_number) | _usually(
        setting, setting.before_number
    )
    is_kept, is_marked = np.zeros((2, len(original)), bool)
    independent = np.zeros(len(original), np.int64)
    is_unbroken = np.ones(len(spellings.rows), bool)
    is_unbroken[spellings.gapped] = False
    lengths = np.unique(evidence.lengths)[::-1]
    levels = np.searchsorted(-lengths, -evidence.lengths).astype(np.uint8)
    by_level = [_grouped(levels[survey.uses.rows], len(lengths)) for survey in surveys]
    for level in range(len(lengths)):
        independent += comm.sum(
            survey.fold(chosen[level]) for survey, chosen in zip(surveys, by_level, strict=True)
        )
        is_vouched = (marked >= MARKED_SHARE * np.maximum(independent, min_count)) & (
            independent >= np.minimum(min_count, marked / 2)
        )
        has_own_life = independent >= np.maximum(min_count, _OWN_SHARE * original)
        is_formulaic = is_vouched | (evidence.cohesion.is_whole & has_own_life & ~beside_number)
        stays = (levels == level) & ((is_formulaic & is_varied) | (is_boilerplate & has_own_life))
        is_kept |= stays
        is_marked |= stays & is_vouched
        for survey, chosen in zip(surveys, by_level, strict=True):
            uses = survey.uses.where(chosen[level])
            survey.keep(uses.where(stays[uses.rows] & is_unbroken[uses.spellings]))
    return is_kept, is_marked, independent


def _grouped(numbers: Ints, size: int) -> list[Ints]:
    """The places at which each number stands."""
    order = np.argsort(numbers, kind="stable")
    return np.split(order, np.cumsum(np.bincount(numbers, minlength=size))[:-1])


def _kinds(
    candidates: list[Candidate],
    evidence: _Evidence,
    is_marked: Bools,
    is_boilerplate: Bools,
    has_number: Bools,
) -> list[str]:
    setting = evidence.setting
    is_name = setting.capitalised >= _USUALLY * np.maximum(
        setting.capitalised + setting.lower_case, 1 + _OWN_SHARE * setting.original
    )
    kinds = []
    for at, candidate in enumerate(candidates):
        marks = candidate.marks if is_marked[at] else None
        if is_boilerplate[at]:
            kinds.append("boilerplate")
        elif has_number[at]:
            kinds.append("template")
        elif is_name[at] or _ADDRESS.search(candidate.phrase):
            kinds.append("name")
        elif marks:
            kinds.append(commonest(marks.kinds))
        else:
            kinds.append("collocation" if evidence.lengths[at] == 2 else "bundle")
    return kinds


def _salience(
    documents: Ints,
    candidates: list[Candidate],
    evidence: _Evidence,
    kinds: list[str],
    is_marked: Bools,
    independent: Ints,
) -> Floats:
    """How strongly a phrase holds together, times the logarithm of how widely it is used."""
    uses = evidence.contexts * independent / np.maximum(evidence.setting.original, 1)
    breadth = np.log2(1 + np.sqrt(uses * np.minimum(uses, documents)))
    vouched = is_marked * np.minimum(1, evidence.marked / np.maximum(independent, 1))
    vouched *= np.where(np.isin(kinds, ["bundle", "collocation"]), _WEAKLY_VOUCHED, _VOUCHED)
    strength = np.maximum(evidence.cohesion.measures["npmi"], 0) + vouched
    strength *= [1 if " " in candidate.phrase else _ONE_WORD for candidate in candidates]
    # These matter for how much of the text they take up.
    bulk = np.log2(evidence.counts * np.maximum(evidence.lengths - 1, 1))
    return np.where(np.isin(kinds, ["template", "boilerplate"]), bulk, strength * breadth)
