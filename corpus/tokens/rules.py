"""A language's rules, applied to chunks: the stretches of text between spaces."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from setphrase.core.arrays import Ints, lengths_of, offsets_of, owners_of
from setphrase.core.errors import SetphraseError
from setphrase.corpus.tokens.english import split_english
from setphrase.corpus.tokens.spelling import cleaned, unify_lookalikes

Splitter = Callable[[str], list[str]]


class Pieces(NamedTuple):
    """The tokens of some chunks, with offsets into each token's own chunk."""

    forms: list[str]
    starts: Ints
    ends: Ints
    chunk_offsets: Ints


@cache
def splitter_for(language: str) -> Splitter:
    if language == "en":
        # Importing spaCy takes longer than counting a few million words.
        return split_english
    import spacy

    try:
        pipeline = spacy.blank(language)
    except ImportError as error:
        raise SetphraseError(f"spaCy can't tokenise the language {language!r}: {error}") from error

    def split_with_spacy(text: str) -> list[str]:
        # Chunk by chunk, as neighbours here are not neighbours in the text.
        return [token.text for chunk in text.split() for token in pipeline.tokenizer(chunk)]

    return split_with_spacy


def split_chunks(chunks: list[str], split: Splitter) -> Pieces:
    texts, origins = list(chunks), {}
    for index, chunk in enumerate(chunks):
        if (not chunk.isascii() or "&" in chunk) and (result := cleaned(chunk)):
            texts[index] = result[0]
            origins[index] = [at for char, at in zip(*result, strict=False) if not char.isspace()]
    forms = split(unify_lookalikes(" ".join(texts)))

    # Without their spaces, the tokens and the chunks spell the same string.
    chunk_lengths = lengths_of(texts)
    chunk_lengths[list(origins)] = lengths_of(list(origins.values()))
    chunk_bounds, form_bounds = offsets_of(chunk_lengths), offsets_of(lengths_of(forms))
    chunk_offsets = np.searchsorted(form_bounds, chunk_bounds)
    bases = chunk_bounds[owners_of(chunk_offsets)]
    starts, ends = form_bounds[:-1] - bases, form_bounds[1:] - bases
    for index, origin in origins.items():
        origin.append(len(chunks[index]))
        for piece in range(chunk_offsets[index], chunk_offsets[index + 1]):
            starts[piece], ends[piece] = origin[starts[piece]], origin[ends[piece]]
    return Pieces(forms, starts.astype(np.int32), ends.astype(np.int32), chunk_offsets)
