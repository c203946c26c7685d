"""Word vectors from far more text than the recipe has: spaCy's, and RoBERTa's input embeddings."""

from dataclasses import replace

import numpy as np
import spacy
from teacher import ENCODER
from transformers import AutoModel, AutoTokenizer

from setphrase.corpus.arrays import Floats
from setphrase.models.identifier.features import WordStatistics
from setphrase.models.training.network import WORD_DIMENSIONS

WORDS = 60_000
# The axes are those of the commonest words.
FITTED_WORDS = 15_000
SPREAD = 0.4


def unit(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)


def with_pretrained_vectors(statistics: WordStatistics) -> tuple[WordStatistics, Floats]:
    """The vocabulary is filled up with spaCy's commonest words."""
    vocab = spacy.load("en_core_web_lg").vocab
    rows = vocab.vectors.key2row
    common = (vocab.strings[key].lower() for key in sorted(rows, key=rows.get))
    words = list(dict.fromkeys([*statistics.words, *filter(str.isalpha, common)]))[:WORDS]
    # A name's vector is under its capitalised form.
    spellings = [(word, word.capitalize(), word.upper()) for word in words]
    best = [min(own, key=lambda s: rows.get(vocab.strings[s], np.inf)) for own in spellings]
    by_context = np.array([vocab.get_vector(word) for word in best])

    pieces = AutoTokenizer.from_pretrained(ENCODER)(
        [f" {w}" for w in best], add_special_tokens=False
    )
    table = AutoModel.from_pretrained(ENCODER).embeddings.word_embeddings.weight.detach().numpy()
    by_pieces = np.array([table[own].mean(axis=0) for own in pieces.input_ids])

    joined = np.hstack([unit(v - v[:FITTED_WORDS].mean(axis=0)) for v in (by_context, by_pieces)])
    fitted = joined[:FITTED_WORDS]
    variances, axes = (a[..., -WORD_DIMENSIONS:] for a in np.linalg.eigh(fitted.T @ fitted))
    vectors = SPREAD * WORD_DIMENSIONS**0.5 * unit(joined @ axes / variances**0.25)
    offsets = np.pad(statistics.row_offsets, (0, len(words) - len(statistics.words)), "edge")
    return replace(statistics, words=words, row_offsets=offsets), vectors.astype(np.float32)
