"""How strongly a spelling's words hold together, and whether it begins and ends like a phrase."""

from typing import NamedTuple

import numpy as np

from setphrase.analysis.corpus import Corpus
from setphrase.analysis.phrases.grammar import Grammar
from setphrase.analysis.phrases.settings import ListSettings
from setphrase.core.arrays import Bools, Floats, Ints, offsets_of, owners_of
from setphrase.core.hashing import hash_runs, word_hashes
from setphrase.corpus.store.manifest import MAX_PHRASE_WORDS
from setphrase.corpus.store.search import Patterns
from setphrase.corpus.tokens.spelling import ANY_NUMBER, ANY_PUNCTUATION, GAP, SLOT
from setphrase.models.counts.measures import association


class Cohesion(NamedTuple):
    # At the split where the two parts would meet most often by chance.
    measures: dict[str, Floats]
    is_whole: Bools


def has_phrase_edges(patterns: Patterns, grammar: Grammar) -> Bools:
    firsts, lasts = patterns.offsets[:-1], patterns.offsets[1:] - 1
    is_function = patterns.among(grammar.function_words)
    opens = ~is_function | patterns.among(grammar.openers)
    closes = ~is_function | patterns.among(grammar.closers)
    has_content = np.logical_or.reduceat(~is_function, firsts)
    bare_article = patterns.among(grammar.articles)[firsts] & ~is_function[lasts]
    is_infinitive = (
        patterns.among(["to"])[firsts] & patterns.among(grammar.lemmas.base_verbs)[firsts + 1]
    )
    is_infinitive &= patterns.lengths == 2
    fits: Bools = opens[firsts] & closes[lasts] & has_content & ~bare_article & ~is_infinitive
    return fits


def _splits(patterns: Patterns, is_filler: Bools, is_function: Bools) -> Ints:
    """The tokens before which patterns are split in two.

    Plain words split everywhere. A part with a symbol takes a search, and not just a look-up. So a
    frame splits only at its slot and beside a function word at its edge, and the rest at the edges.
    """
    firsts, lasts = patterns.offsets[:-1], patterns.offsets[1:] - 1
    has_symbol = np.logical_or.reduceat(is_filler | patterns.among([ANY_NUMBER]), firsts)
    is_hole = patterns.among([SLOT, GAP])
    is_solid = ~np.logical_or.reduceat(is_hole, firsts)
    is_split = np.repeat(~has_symbol, patterns.lengths) | np.roll(is_hole, 1)
    is_split[firsts + 1] |= is_solid | is_function[firsts]
    is_split[lasts] |= is_solid | is_function[lasts]
    is_split[firsts] = False
    return np.flatnonzero(is_split & ~is_filler)


def _count_parts(corpus: Corpus, patterns: Patterns, starts: Ints, ends: Ints) -> Ints:
    """Many patterns share a part, which is searched for once."""
    hashes = hash_runs(word_hashes(patterns.symbols), patterns.ids, starts, ends)
    _, distinct, places = np.unique(hashes, return_index=True, return_inverse=True)
    return corpus.counts(patterns.slices(starts[distinct], ends[distinct]))[places]


def cohesion_of(
    corpus: Corpus, grammar: Grammar, patterns: Patterns, counts: Ints, settings: ListSettings
) -> Cohesion:
    """Every pattern has two words or more, and `counts` are at least 1."""
    firsts, ends = patterns.offsets[:-1], patterns.offsets[1:]
    is_function, is_gap = patterns.among(grammar.function_words), patterns.among([GAP])
    is_filler = is_gap | patterns.among([SLOT, ANY_PUNCTUATION])
    splits = _splits(patterns, is_filler, is_function)
    owners = owners_of(patterns.offsets)[splits]
    # Parts stop at a gap, and at eight words.
    left_ends, gaps = splits - is_filler[splits - 1], np.flatnonzero(is_gap)
    walls = np.sort(np.concatenate([patterns.offsets, gaps, gaps + 1]))
    left_starts = np.maximum(
        walls[np.searchsorted(walls, left_ends) - 1], left_ends - MAX_PHRASE_WORDS
    )
    right_ends = np.minimum(
        walls[np.searchsorted(walls, splits, "right")], splits + MAX_PHRASE_WORDS
    )
    parts = _count_parts(
        corpus, patterns, np.append(left_starts, splits), np.append(left_ends, right_ends)
    )
    lefts, rights = np.maximum(parts.reshape(2, -1), counts[owners])

    bounds = offsets_of(np.bincount(owners, minlength=len(counts)))
    weakest = np.lexsort((lefts * rights.astype(float), owners))[bounds[1:] - 1]
    measures = association(counts, lefts[weakest], rights[weakest], max(1, corpus.words))
    is_whole = (
        has_phrase_edges(patterns, grammar)
        & (measures["npmi"] >= settings.least_npmi)
        & (~is_function[firsts] | (counts >= settings.attached_share * rights[bounds[:-1]]))
        & (~is_function[ends - 1] | (counts >= settings.attached_share * lefts[bounds[1:] - 1]))
    )
    return Cohesion(measures, is_whole)
