"""A corpus's phrases: what the statistics and the identifier found, a row for each whole phrase."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from setphrase.analysis.corpus import Corpus
from setphrase.analysis.phrases.candidates import Candidate, find_candidates
from setphrase.analysis.phrases.cohesion import Cohesion, cohesion_of
from setphrase.analysis.phrases.columns import describe
from setphrase.analysis.phrases.grammar import grammar_of
from setphrase.analysis.phrases.marks import commonest
from setphrase.analysis.phrases.occurrences import Occurrences, UseCounts, distinct_contexts
from setphrase.analysis.phrases.schema import SCHEMA
from setphrase.analysis.phrases.settings import DEFAULT_SETTINGS, ListSettings
from setphrase.analysis.uses import Spellings, spread_of
from setphrase.core.arrays import Bools, Floats, Ints
from setphrase.core.communicator import Communicator
from setphrase.core.executor import ThreadExecutor
from setphrase.corpus.store.search import Patterns
from setphrase.corpus.tokens.spelling import ANY_NUMBER, GAP

# Handles, hashtags and links name things.
_ADDRESS = re.compile(r"[@#]\w|://|www\.")


class _Evidence(NamedTuple):
    """For each candidate."""

    counts: Ints
    marked: Ints
    lengths: Ints
    cohesion: Cohesion
    use_counts: UseCounts
    contexts: Floats


class Verdicts(NamedTuple):
    spellings: Spellings
    occurrences: list[Occurrences]
    evidence: _Evidence
    is_kept: Bools
    is_marked: Bools
    independent: Ints
    kinds: list[str]


def build_inventory(
    corpus: Corpus, min_count: int, settings: ListSettings = DEFAULT_SETTINGS
) -> pa.Table:
    """Unsorted."""
    candidates = find_candidates(corpus, grammar_of(corpus.snapshot), min_count, settings)
    if not candidates:
        return SCHEMA.empty_table()
    spellings, occurrences, evidence, is_kept, is_marked, independent, kinds = judge(
        corpus, candidates, min_count, settings
    )
    documents = corpus.comm.sum(
        spread_of(s.uses.where(s.is_original), len(kinds)).documents for s in occurrences
    )
    columns = {
        "kind": kinds,
        "marked": evidence.marked,
        "salience": _salience(
            documents, candidates, evidence, kinds, is_marked, independent, settings
        ),
        **evidence.cohesion.measures,
    }
    return describe(corpus, candidates, spellings, occurrences, columns, is_kept)


def judge(
    corpus: Corpus, candidates: list[Candidate], min_count: int, settings: ListSettings
) -> Verdicts:
    grammar, comm = grammar_of(corpus.snapshot), corpus.comm
    heads = [candidate.head for candidate in candidates]
    patterns = Patterns.of(heads)
    head_counts = np.array([c.spellings[head] for c, head in zip(candidates, heads, strict=True)])
    cohesion = cohesion_of(corpus, grammar, patterns, head_counts, settings)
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
        is_whole
        | is_sentence
        | has_number
        | (marked >= settings.marked_share * settings.independent_share * counts)
    )
    spellings = Spellings(
        [
            sorted(c.spellings) if chance else []
            for c, chance in zip(candidates, has_chance, strict=True)
        ]
    )
    occurrences = corpus.each(lambda part: Occurrences(part, spellings, settings))
    counted = ThreadExecutor().map(
        lambda s: s.use_counts(capitalises_nouns=grammar.capitalises_nouns), occurrences
    )
    evidence = _Evidence(
        counts,
        marked,
        patterns.lengths - has_gap,
        Cohesion(cohesion.measures, is_whole | (has_number & ~is_sentence)),
        UseCounts(*comm.sum(map(np.array, counted))),
        distinct_contexts(occurrences, counts, comm, settings),
    )
    is_boilerplate = _is_boilerplate(evidence, min_count, settings)
    is_kept, is_marked, independent = _fold(
        occurrences, spellings, evidence, is_boilerplate, min_count, comm, settings
    )
    kinds = _kinds(candidates, evidence, is_marked, is_boilerplate, has_number, settings)
    return Verdicts(spellings, occurrences, evidence, is_kept, is_marked, independent, kinds)


def _usually(counts: UseCounts, sort: Ints, settings: ListSettings) -> Bools:
    return sort >= settings.usual_share * np.maximum(counts.original, 1)


def _is_boilerplate(evidence: _Evidence, min_count: int, settings: ListSettings) -> Bools:
    use_counts, lengths = evidence.use_counts, evidence.lengths
    is_sentence = _usually(use_counts, use_counts.whole_sentence, settings)
    at_edge = _usually(use_counts, use_counts.at_document_edge, settings)
    is_boilerplate: Bools = (use_counts.original >= min_count) & (
        (is_sentence & (lengths >= settings.boilerplate_sentence))
        | (is_sentence & at_edge & (lengths >= settings.boilerplate_edge_sentence))
        | (at_edge & (lengths >= settings.boilerplate_edge))
    )
    return is_boilerplate


def _fold(
    occurrences: list[Occurrences],
    spellings: Spellings,
    evidence: _Evidence,
    is_boilerplate: Bools,
    min_count: int,
    comm: Communicator,
    settings: ListSettings,
) -> tuple[Bools, Bools, Ints]:
    """Which rows stay, which on the identifier's word, and their original uses that stand alone.

    The longest go first, and each that stays takes in the shorter ones inside its uses.
    """
    use_counts, original = evidence.use_counts, evidence.use_counts.original
    marked = evidence.marked * original / evidence.counts
    is_varied = (original >= min_count) & (evidence.contexts >= settings.varied_share * min_count)
    beside_number = _usually(use_counts, use_counts.after_number, settings) | _usually(
        use_counts, use_counts.before_number, settings
    )
    is_kept, is_marked = np.zeros((2, len(original)), bool)
    independent = np.zeros(len(original), np.int64)
    is_unbroken = np.ones(len(spellings.rows), bool)
    is_unbroken[spellings.gapped] = False
    lengths = np.unique(evidence.lengths)[::-1]
    levels = np.searchsorted(-lengths, -evidence.lengths).astype(np.uint8)
    by_level = [_grouped(levels[some.uses.rows], len(lengths)) for some in occurrences]
    for level in range(len(lengths)):
        independent += comm.sum(
            some.fold(chosen[level]) for some, chosen in zip(occurrences, by_level, strict=True)
        )
        is_identified = (marked >= settings.marked_share * np.maximum(independent, min_count)) & (
            independent >= np.minimum(min_count, marked / 2)
        )
        has_own_life = independent >= np.maximum(min_count, settings.independent_share * original)
        is_formulaic = is_identified | (evidence.cohesion.is_whole & has_own_life & ~beside_number)
        stays = (levels == level) & ((is_formulaic & is_varied) | (is_boilerplate & has_own_life))
        is_kept |= stays
        is_marked |= stays & is_identified
        for some, chosen in zip(occurrences, by_level, strict=True):
            uses = some.uses.where(chosen[level])
            some.keep(uses.where(stays[uses.rows] & is_unbroken[uses.spellings]))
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
    settings: ListSettings,
) -> list[str]:
    use_counts = evidence.use_counts
    is_name = use_counts.capitalised >= settings.usual_share * np.maximum(
        use_counts.capitalised + use_counts.lower_case,
        1 + settings.independent_share * use_counts.original,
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
    settings: ListSettings,
) -> Floats:
    """How strongly a phrase holds together, times the logarithm of how widely it is used."""
    uses = evidence.contexts * independent / np.maximum(evidence.use_counts.original, 1)
    breadth = np.log2(1 + np.sqrt(uses * np.minimum(uses, documents)))
    bonus = is_marked * np.minimum(1, evidence.marked / np.maximum(independent, 1))
    bonus *= np.where(
        np.isin(kinds, ["bundle", "collocation"]),
        settings.weakly_marked_bonus,
        settings.marked_bonus,
    )
    strength = np.maximum(evidence.cohesion.measures["npmi"], 0) + bonus
    strength *= [
        1 if " " in candidate.phrase else settings.one_word_factor for candidate in candidates
    ]
    # These matter for how much of the text they take up.
    bulk = np.log2(evidence.counts * np.maximum(evidence.lengths - 1, 1))
    return np.where(np.isin(kinds, ["template", "boilerplate"]), bulk, strength * breadth)
