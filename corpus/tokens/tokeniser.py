"""Text to tokens and sentences, with offsets into the user's own text."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from setphrase.core.arrays import Ints, lengths_of, offsets_of
from setphrase.corpus.conll import parse_conll
from setphrase.corpus.documents import Document
from setphrase.corpus.languages import described, has_own_rules
from setphrase.corpus.standoff import with_own_sentences
from setphrase.corpus.tokens.batch import Tokens
from setphrase.corpus.tokens.chunks import Chunks, find_chunks
from setphrase.corpus.tokens.expressions import Rules
from setphrase.corpus.tokens.rules import Pieces, rules_for, split_chunks
from setphrase.corpus.tokens.segmentation import SEGMENTED_LENGTH, comes_segmented
from setphrase.corpus.tokens.sentences import lay_out
from setphrase.corpus.tokens.shapes import split_by_shape
from setphrase.corpus.tokens.typography import (
    with_elisions_joined,
    with_lines_joined,
    without_italics,
)

# Fewer distinct chunks than this aren't worth two more kernels.
_MANY_CHUNKS = 4000


def tokenise(documents: Sequence[Document], language: str) -> Tokens:
    """CoNLL documents keep their own tokens; the rest are split by the language's rules."""
    parts = []
    for is_plain, run in groupby(documents, lambda document: not document.is_conll):
        if is_plain:
            parts.append(tokenise_texts([document.text for document in run], language))
        else:
            parts.append(_own_tokens(list(run), language))
    tokens = Tokens.concatenate(parts or [tokenise_texts([], language)])
    return with_own_sentences(tokens, documents)


def tokenise_texts(texts: Sequence[str], language: str) -> Tokens:
    # A lone surrogate becomes one question mark, so offsets hold.
    encoded = [text.encode(errors="replace") for text in texts]
    utf8 = np.frombuffer(b"".join(encoded), np.uint8)
    return tokenise_utf8(utf8, offsets_of(lengths_of(encoded)), language)


def tokenise_utf8(utf8: Ints, byte_offsets: Ints, language: str) -> Tokens:
    chunks = with_lines_joined(
        without_italics(find_chunks(utf8, byte_offsets)), described(language)
    )
    if has_own_rules(language) and described(language).elisions:
        chunks = with_elisions_joined(chunks, described(language))
    pieces = _pieces_of(chunks, rules_for(language), language)
    if language in SEGMENTED_LENGTH and (stays := comes_segmented(chunks, language)).any():
        chunks.ids[stays] += len(chunks.offsets) - 1
        pieces = pieces.followed_by(
            _pieces_of(chunks, rules_for(language, segments=False), language)
        )
    forms, flags, form_ids = pieces[:3]
    total = np.diff(pieces.chunk_offsets).astype(np.int32).take(chunks.ids).sum()
    token_forms, starts, ends = np.empty((3, total), np.int32)
    sentence_offsets, document_offsets = lay_out(
        chunks.ids,
        chunks.starts,
        chunks.line_ends,
        chunks.document_offsets,
        pieces.chunk_offsets,
        np.column_stack([form_ids, pieces.starts, pieces.ends, flags[form_ids]]),
        token_forms,
        starts,
        ends,
    )
    return Tokens(
        forms, flags, token_forms, starts, ends, sentence_offsets, document_offsets, language
    )


def _pieces_of(chunks: Chunks, rules: Rules, language: str) -> Pieces:
    if rules.keywords is None or len(chunks.offsets) < _MANY_CHUNKS:
        return split_chunks(chunks.distinct(), rules, language)
    return split_by_shape(chunks, rules, language)


def _own_tokens(documents: list[Document], language: str) -> Tokens:
    """A CoNLL document's text is its sentences' texts, a line each."""
    sentences: list[list[str]] = []
    starts: list[int] = []
    sizes = []
    for document in documents:
        own, base = list(parse_conll((document.conll or "").split("\n"))), 0
        layouts = [sentence.layout() for sentence in own]
        if "\n".join(layout[0] for layout in layouts) != document.text:
            # A store of format 1 may hold a text in which multiword tokens are spelled out.
            layouts = [sentence.layout(as_written=False) for sentence in own]
        for text, forms, token_starts in layouts:
            sentences.append(forms)
            starts += [base + start for start in token_starts]
            base += len(text) + 1
        sizes.append(len(own))
    return Tokens.from_words(
        sentences, starts=starts, sentences_per_document=sizes, language=language
    )
