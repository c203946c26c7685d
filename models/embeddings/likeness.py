"""How alike terms are, judged by the words just before and after them and by their own endings."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.corpus.arrays import Floats, Ints
from setphrase.corpus.compiled import kernel
from setphrase.corpus.hashing import word_hashes
from setphrase.corpus.store.index import CAPITALISED, FIRST_WORD, LOWER_CASE, SEPARATORS
from setphrase.models.embeddings.terms import Terms
from setphrase.models.phrases.corpus import Corpus, Part
from setphrase.models.phrases.uses import find_uses

DIMENSIONS = 64
_NEIGHBOUR_WORDS, _ENDINGS = 800, 256
# Beside a profile of neighbours of length 1. Endings fade for terms that are not rare.
_ENDING_WEIGHT, _CASE_WEIGHT, _RARE = 0.35, 0.4, 40
_BLOCK_ROWS = 512


class Lens(NamedTuple):
    """Turns a term's counts into a vector. Kept, so that later terms are comparable."""

    # The commonest words. Separators come before them, and numbers and all other words after.
    neighbours: pa.StringArray
    shares: Floats
    mean: Floats
    axes: Floats


def _neighbour_counts(corpus: Corpus, terms: Terms, chosen: Ints, words: pa.StringArray) -> Floats:
    """For each term: what stands before it, what after, and its capitalised and lower-case uses."""
    spellings, size = terms.spellings(chosen), FIRST_WORD + len(words) + 2
    known = pa.concat_arrays([pa.array(SEPARATORS), words])
    counts = np.zeros((len(chosen), 2 * size + 2), np.float32)

    def cells(part: Part) -> Ints:
        index, uses = part.index, find_uses(part, spellings)
        ids = pc.index_in(index.vocabulary, known).fill_null(size - 1).to_numpy().copy()
        ids[slice(*index.numbers)] = size - 2
        rows, cases = uses.rows * np.int64(counts.shape[1]), index.cases[uses.lasts]
        before, after = ids[index.tokens[uses.firsts - 1]], ids[index.tokens[uses.lasts + 1]]
        cased = [rows[cases == c] + 2 * size + at for at, c in enumerate((CAPITALISED, LOWER_CASE))]
        return np.concatenate([rows + before, rows + size + after, *cased])

    for part in corpus.parts:
        np.add.at(counts.ravel(), cells(part), np.float32(1))
    return counts


def _unit(vectors: Floats) -> Floats:
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + np.float32(1e-9)
    return vectors


def _profiles(counts: Floats, shares: Floats, names: pa.StringArray) -> Floats:
    """log(1 + observed / expected) for each neighbour: like positive PMI, but smooth near zero."""
    beside, (capitalised, lower) = counts[:, :-2], counts[:, -2:].T
    profiles = np.zeros((len(counts), beside.shape[1] + _ENDINGS + 1), np.float32)
    own = profiles[:, : beside.shape[1]]
    np.divide(beside, shares, own)
    own /= beside.sum(axis=1, keepdims=True) + np.float32(1e-9)
    np.log1p(own, own)
    _unit(own)
    shapes = pc.replace_substring_regex(names, r"\d", "0")
    weights = _ENDING_WEIGHT / np.sqrt(1 + beside.sum(axis=1) / (2 * _RARE))
    for length in (2, 3):
        endings = word_hashes(pc.utf8_slice_codeunits(shapes, -length)) % np.uint64(_ENDINGS)
        profiles[np.arange(len(names)), beside.shape[1] + endings] += weights
    profiles[:, -1] = _CASE_WEIGHT * capitalised / (capitalised + lower + 1)
    return profiles


def fit_lens(corpus: Corpus, terms: Terms, random: np.random.Generator) -> tuple[Lens, Floats]:
    """Also gives every term's vector. The axes are principal components, by subspace iteration."""
    words = terms.words.filter(pc.invert(pc.match_substring_regex(terms.words, r"^\d")))
    words = words[:_NEIGHBOUR_WORDS]
    counts = _neighbour_counts(corpus, terms, np.arange(len(terms.names)), words)
    shares = (counts[:, :-2].sum(axis=0) + 1) ** 0.75
    shares /= shares.sum()
    profiles = _profiles(counts, shares, terms.names)
    profiles -= (mean := profiles.mean(axis=0))
    axes = random.standard_normal((profiles.shape[1], DIMENSIONS), np.float32)
    for _ in range(3):
        axes = np.linalg.qr(profiles.T @ (profiles @ axes))[0]
    return Lens(words, shares, mean, axes), _unit(profiles @ axes)


def vectors_of(corpus: Corpus, terms: Terms, chosen: Ints, lens: Lens) -> Floats:
    counts = _neighbour_counts(corpus, terms, chosen, lens.neighbours)
    return _unit((_profiles(counts, lens.shares, terms.names.take(chosen)) - lens.mean) @ lens.axes)


def nearest(vectors: Floats, chosen: Ints, size: int) -> tuple[Ints, Floats]:
    """For each chosen row, the most similar other rows in order, and their cosines."""
    numbers = np.zeros((len(chosen), size), np.int32)
    cosines = np.full((len(chosen), size), -2, np.float32)
    for start in range(0, len(chosen), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        _keep_best(
            vectors[chosen[block]] @ vectors.T, chosen[block], numbers[block], cosines[block]
        )
    return numbers, cosines


@kernel
def _keep_best(similarities: Floats, own: Ints, numbers: Ints, cosines: Floats) -> None:
    last = numbers.shape[1] - 1
    for row in range(len(own)):
        line, least = similarities[row], np.float32(-2)
        for other in range(len(line)):
            if line[other] > least and other != own[row]:
                at = last
                while at and cosines[row, at - 1] < line[other]:
                    numbers[row, at], cosines[row, at] = numbers[row, at - 1], cosines[row, at - 1]
                    at -= 1
                numbers[row, at], cosines[row, at] = other, line[other]
                least = cosines[row, last]
