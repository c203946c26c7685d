"""Runs the token rules once per word shape, so that Python sees few of a large text's chunks.

A chunk's shape has stand-ins for its letters and digits, except in the words that the rules name:
"(Hello," and "(World," are both "(Xxxxx,". The rules divide a chunk where they divide its shape.
"""

import unicodedata
from functools import cache

import numpy as np

from setphrase.core.arrays import Bools, Ints, concatenated_ranges, offsets_of
from setphrase.core.compiled import kernel
from setphrase.corpus.tokens.chunks import Chunks, find_chunks, spaced_utf8
from setphrase.corpus.tokens.expressions import Rules
from setphrase.corpus.tokens.flags import opening_words
from setphrase.corpus.tokens.rules import Pieces, split_chunks

_SPACE, _LOWER_X, _UPPER_X, _ONE, _LOWER_N = b" xX1n"
# A letter of two bytes is "é" or "É".
_LEAD, _LOWER_E, _UPPER_E = 0xC3, 0xA9, 0x89
# What a character is. Cleaning may join an odd one's neighbours, or make letters of it.
_ODD, _MARK, _DIGIT, _LOWER, _UPPER = range(5)
_HASHES = 2**16


@cache
def _classes() -> Ints:
    """Of the characters of one and two bytes."""

    def class_of(char: str) -> int:
        if char.isalpha() and unicodedata.is_normalized("NFKC", char):
            return _LOWER if char.islower() else _UPPER if char.isupper() else _ODD
        if char.isascii():
            return _DIGIT if char.isdigit() else _ODD if char == "&" else _MARK
        return _MARK if char in "¡£«»¿" else _ODD

    return np.array([class_of(chr(point)) for point in range(0x800)], np.uint8)


@cache
def _keyword_table(keywords: frozenset[str]) -> Bools:
    """By hash. A word that shares a keyword's only keeps its letters too."""
    table = np.zeros(_HASHES, bool)
    for word in {case(w) for w in keywords for case in (str.lower, str.capitalize, str.upper)}:
        key = 0
        for byte in word.encode():
            key = (31 * key + (byte | 32)) % _HASHES
        table[key] = True
    return table


def split_by_shape(chunks: Chunks, rules: Rules, language: str) -> Pieces:
    """As `split_chunks`, for rules that have keywords."""
    spellings, is_literal = chunks.spellings, np.zeros(len(chunks.offsets) - 1, bool)
    keywords = _keyword_table((rules.keywords or frozenset()) | opening_words(language))
    masked = spellings.copy()
    _mask(spellings, _classes(), keywords, masked, is_literal)
    shapes = find_chunks(masked)
    own = split_chunks(shapes.distinct(), rules, language)

    sizes = np.diff(own.chunk_offsets)[shapes.ids]
    pieces = concatenated_ranges(own.chunk_offsets[shapes.ids], sizes)
    templates = spaced_utf8(own.forms)
    bounds = np.append(0, np.flatnonzero(templates == _SPACE) + 1)
    template_ids, chunk_offsets = own.form_ids[pieces], offsets_of(sizes)
    filled = np.empty(np.diff(bounds)[template_ids].sum(), np.uint8)
    _fill(
        templates,
        bounds,
        template_ids,
        chunk_offsets,
        chunks.offsets,
        spellings,
        masked,
        is_literal,
        filled,
    )
    forms = find_chunks(filled)
    flags = np.empty(len(forms.offsets) - 1, own.flags.dtype)
    flags[forms.ids] = own.flags[template_ids]
    return Pieces(
        forms.distinct(), flags, forms.ids, own.starts[pieces], own.ends[pieces], chunk_offsets
    )


@kernel
def _mask(spellings: Ints, classes: Ints, keywords: Bools, masked: Ints, is_literal: Bools) -> None:
    """Makes shapes of the copies in `masked`. A chunk with an odd character is left as it is."""
    chunk = first = at = key = letters = 0
    # Where the word began, after any digits.
    word, stand_in = 0, _LOWER_X
    while at < len(spellings):
        byte = spellings[at]
        if byte < 0x80:
            width, kind = 1, classes[byte]
        elif byte < 0xE0:
            width, kind = 2, classes[(byte & 31) << 6 | spellings[at + 1] & 63]
        else:
            # Dashes, quotation marks and the ellipsis.
            is_mark = (
                byte == 0xE2 and spellings[at + 1] == 0x80 and 0x90 <= spellings[at + 2] <= 0xA6
            )
            width, kind = 3 if byte < 0xF0 else 4, _MARK if is_mark else _ODD
        if kind >= _LOWER or (kind == _DIGIT and letters):
            if not letters:
                word, key = at, 0
            if kind != _DIGIT:
                stand_in = _LOWER_X if kind == _LOWER else _UPPER_X
            letters, key = letters + 1, (31 * key + (byte | 32)) % _HASHES
            masked[at] = stand_in
            if width == 2:
                masked[at], masked[at + 1] = _LEAD, _LOWER_E if kind == _LOWER else _UPPER_E
                key = (31 * key + (spellings[at + 1] | 32)) % _HASHES
        elif kind == _DIGIT:
            # "<3" is a heart.
            masked[at] = byte if at and spellings[at - 1] == 60 else _ONE
        else:
            # The last may be the "n" of "n't".
            is_negated = (
                letters and spellings[at - 1] | 32 == _LOWER_N and (byte in (39, 96) or width > 1)
            )
            if letters == 1 or (letters and keywords[key]) or is_negated:
                for place in range(word, at):
                    masked[place] = spellings[place]
            letters = 0
            is_literal[chunk] |= kind == _ODD
            if byte == _SPACE:
                for place in range(first, at if is_literal[chunk] else 0):
                    masked[place] = spellings[place]
                chunk, first = chunk + 1, at + 1
        at += width


@kernel
def _stands_in(byte: int) -> bool:
    return byte in (_LOWER_X, _UPPER_X, _ONE, _LEAD, _LOWER_E, _UPPER_E)


@kernel
def _fill(
    templates: Ints,
    bounds: Ints,
    template_ids: Ints,
    chunk_offsets: Ints,
    byte_offsets: Ints,
    spellings: Ints,
    masked: Ints,
    is_literal: Bools,
    filled: Ints,
) -> None:
    """Writes each chunk's tokens: those of its shape, with its own bytes for the stand-ins."""
    size = 0
    for chunk in range(len(is_literal)):
        source = byte_offsets[chunk]
        for piece in range(chunk_offsets[chunk], chunk_offsets[chunk + 1]):
            for at in range(bounds[template_ids[piece]], bounds[template_ids[piece] + 1]):
                filled[size] = templates[at]
                if _stands_in(templates[at]) and not is_literal[chunk]:
                    while not _stands_in(masked[source]):
                        source += 1
                    filled[size] = spellings[source]
                    source += 1
                size += 1
