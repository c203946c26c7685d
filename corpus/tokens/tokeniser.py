"""Text to tokens and sentences, with offsets into the user's own text."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from setphrase.core.arrays import Ints, lengths_of, offsets_of
from setphrase.corpus.conll import parse_conll
from setphrase.corpus.documents import Document
from setphrase.corpus.tokens.batch import Tokens, intern
from setphrase.corpus.tokens.chunks import find_chunks
from setphrase.corpus.tokens.flags import flags_of
from setphrase.corpus.tokens.rules import split_chunks, splitter_for
from setphrase.corpus.tokens.sentences import lay_out


def tokenise(documents: Sequence[Document], language: str) -> Tokens:
    """CoNLL documents keep their own tokens; the rest are split by the language's rules."""
    parts = []
    for is_plain, run in groupby(documents, lambda document: document.conll is None):
        if is_plain:
            parts.append(tokenise_texts([document.text for document in run], language))
        else:
            parts.append(_own_tokens(list(run)))
    return Tokens.concatenate(parts or [tokenise_texts([], language)])


def tokenise_texts(texts: Sequence[str], language: str) -> Tokens:
    # A lone surrogate becomes one question mark, so offsets hold.
    encoded = [text.encode(errors="replace") for text in texts]
    utf8 = np.frombuffer(b"".join(encoded), np.uint8)
    return tokenise_utf8(utf8, offsets_of(lengths_of(encoded)), language)


def tokenise_utf8(utf8: Ints, byte_offsets: Ints, language: str) -> Tokens:
    chunks = find_chunks(utf8, byte_offsets)
    pieces = split_chunks(chunks.distinct, splitter_for(language))
    forms, form_ids = intern(pieces.forms)
    flags = flags_of(forms)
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
    return Tokens(forms, flags, token_forms, starts, ends, sentence_offsets, document_offsets)


def _own_tokens(documents: list[Document]) -> Tokens:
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
    return Tokens.from_words(sentences, starts=starts, sentences_per_document=sizes)
