"""Lays chunks' tokens out in text order and finds where sentences begin."""

import numpy as np

from setphrase.core.arrays import Ints
from setphrase.core.compiled import LOOKAHEAD, kernel, prefetch
from setphrase.corpus.tokens.flags import (
    ABBREVIATION,
    CAPITALISED,
    CLOSER,
    HAS_LOWER_CASE,
    OPENING_WORD,
    STOP,
    WEAK_STOP,
    WIDE_STOP,
    WORD,
)

_ENDINGS = STOP | WIDE_STOP | WEAK_STOP | ABBREVIATION
_TITLE_CASE = CAPITALISED | HAS_LOWER_CASE


@kernel
def _begins_sentence(ending: int, flags: int, is_spaced: bool) -> bool:
    """Whether a token begins a sentence, given the flags of the possible ending before it."""
    if ending & WIDE_STOP:
        return not flags & (CLOSER | WIDE_STOP)
    if not is_spaced or flags & (STOP | WEAK_STOP):
        return False
    if ending & STOP:
        # "Why?" he asked.
        return not (ending & CLOSER and flags & HAS_LOWER_CASE and not flags & CAPITALISED)
    return bool(flags & (CAPITALISED if ending & WEAK_STOP else OPENING_WORD))


@kernel
def lay_out(
    chunk_ids: Ints,
    chunk_starts: Ints,
    line_ends: Ints,
    document_chunks: Ints,
    piece_offsets: Ints,
    pieces: Ints,
    form_ids: Ints,
    starts: Ints,
    ends: Ints,
) -> tuple[Ints, Ints]:
    """Fills the last three arrays, and returns sentence offsets and document offsets.

    A row of `pieces` is a form id, a start and an end within the chunk, and the form's flags.
    A single line end is only wrapping, unless it follows a headline in capitals.
    """
    sentence_offsets = np.empty(len(form_ids) + 1, np.int64)
    document_offsets = np.zeros(len(document_chunks), np.int64)
    token = sentences = 0
    for document in range(len(document_chunks) - 1):
        must_begin = True
        ending = sentence_traits = capitalised_words = 0
        for at in range(document_chunks[document], document_chunks[document + 1]):
            prefetch(piece_offsets, chunk_ids[min(at + LOOKAHEAD, len(chunk_ids) - 1)])
            first, last = piece_offsets[chunk_ids[at]], piece_offsets[chunk_ids[at] + 1]
            must_begin |= line_ends[at] > 1
            for piece in range(first, last):
                flags = pieces[piece, 3]
                if line_ends[at] and piece == first and flags & _TITLE_CASE == _TITLE_CASE:
                    must_begin |= capitalised_words > 2 and not sentence_traits & HAS_LOWER_CASE
                if must_begin or (ending and _begins_sentence(ending, flags, piece == first)):
                    sentence_offsets[sentences] = token
                    sentences += 1
                    must_begin = False
                    ending = sentence_traits = capitalised_words = 0
                if ending and flags & CLOSER:
                    ending |= CLOSER
                elif not (ending & STOP and flags & WEAK_STOP):
                    ending = flags & _ENDINGS
                sentence_traits |= flags
                capitalised_words += flags & (WORD | CAPITALISED) == WORD | CAPITALISED
                form_ids[token] = pieces[piece, 0]
                starts[token] = chunk_starts[at] + pieces[piece, 1]
                ends[token] = chunk_starts[at] + pieces[piece, 2]
                token += 1
        document_offsets[document + 1] = sentences
    sentence_offsets[sentences] = token
    return sentence_offsets[: sentences + 1].copy(), document_offsets
