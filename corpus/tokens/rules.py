"""A language's rules, applied to chunks: the stretches of text between spaces."""

from functools import cache
from typing import NamedTuple

import numpy as np

from setphrase.core.arrays import Ints, lengths_of, offsets_of, owners_of
from setphrase.corpus.languages import code_of, described, has_own_rules
from setphrase.corpus.tokens.batch import intern
from setphrase.corpus.tokens.english import english_rules
from setphrase.corpus.tokens.expressions import Rules
from setphrase.corpus.tokens.flags import flags_of
from setphrase.corpus.tokens.other_languages import described_rules, spacy_rules
from setphrase.corpus.tokens.segmentation import SEGMENTED_LENGTH, segmenting
from setphrase.corpus.tokens.spelling import INVISIBLE, cleaned, unify_lookalikes


class Pieces(NamedTuple):
    """The tokens of some chunks, with offsets into each token's own chunk."""

    forms: list[str]
    flags: Ints
    form_ids: Ints
    starts: Ints
    ends: Ints
    chunk_offsets: Ints

    def followed_by(self, other: "Pieces") -> "Pieces":
        return Pieces(
            self.forms + other.forms,
            np.append(self.flags, other.flags),
            np.append(self.form_ids, other.form_ids + len(self.forms)),
            np.append(self.starts, other.starts),
            np.append(self.ends, other.ends),
            np.append(self.chunk_offsets[:-1], other.chunk_offsets + len(self.starts)),
        )


@cache
def rules_for(language: str, *, segments: bool = True) -> Rules:
    """Importing spaCy takes longer than counting a few million words, so it comes last."""
    if language == "en":
        return english_rules()
    if not has_own_rules(language):
        return spacy_rules(code_of(language))
    rules = described_rules(described(language))
    return segmenting(rules, language) if segments and language in SEGMENTED_LENGTH else rules


def split_chunks(chunks: list[str], rules: Rules, language: str) -> Pieces:
    texts, origins = list(chunks), {}
    for index, chunk in enumerate(chunks):
        if (not chunk.isascii() or "&" in chunk) and (result := cleaned(chunk)):
            texts[index] = result[0]
            origins[index] = [at for char, at in zip(*result, strict=False) if char != " "]
    tokens = rules.split(unify_lookalikes(" ".join(texts)))

    # Without their spaces, the tokens and the chunks spell the same string.
    chunk_lengths = lengths_of(texts)
    chunk_lengths[list(origins)] = lengths_of(list(origins.values()))
    chunk_bounds, form_bounds = offsets_of(chunk_lengths), offsets_of(lengths_of(tokens))
    chunk_offsets = np.searchsorted(form_bounds, chunk_bounds)
    bases = chunk_bounds[owners_of(chunk_offsets)]
    starts, ends = form_bounds[:-1] - bases, form_bounds[1:] - bases
    for index, origin in origins.items():
        origin.append(len(chunk := chunks[index]))
        for piece in range(chunk_offsets[index], chunk_offsets[index + 1]):
            start, end = origin[starts[piece]], origin[ends[piece]]
            # A hyphen counts as a word only if it touches its neighbours.
            if "-" not in tokens[piece : min(piece + 2, chunk_offsets[index + 1])]:
                end = start + len(chunk[start:end].rstrip(INVISIBLE))
            starts[piece], ends[piece] = start, end
    forms, form_ids = intern(tokens)
    places = starts.astype(np.int32), ends.astype(np.int32)
    return Pieces(forms, flags_of(forms, language), form_ids, *places, chunk_offsets)
