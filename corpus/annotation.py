"""Tokens' lemmas, parts of speech and dependencies, and those that CoNLL input brings."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from setphrase.core.arrays import Ints
from setphrase.corpus.conll import COLUMNS, Row, parse_conll
from setphrase.corpus.documents import Document
from setphrase.corpus.standoff import own_cells
from setphrase.corpus.tokens.batch import Tokens, intern

# CoNLL's empty cell, and a head that isn't known.
EMPTY, NO_HEAD = "_", -1
LEMMA, UPOS, XPOS, HEAD, DEPREL = map(COLUMNS.index, ("LEMMA", "UPOS", "XPOS", "HEAD", "DEPREL"))


class Layer(NamedTuple):
    """A string for each token: `values[ids]`."""

    values: Sequence[str]
    ids: Ints

    @classmethod
    def blank(cls, size: int) -> "Layer":
        return cls([EMPTY], np.zeros(size, np.int32))

    def strings(self) -> list[str]:
        return [self.values[at] for at in self.ids.tolist()]

    def overlaid(self, places: Ints, cells: list[str]) -> "Layer":
        is_given = np.array([cell != EMPTY for cell in cells], bool)
        (values, numbers), ids = intern(cells), self.ids.astype(np.int32)
        ids[places[is_given]] = len(self.values) + numbers[is_given]
        return Layer([*self.values, *values], ids)


class Annotation(NamedTuple):
    lemmas: Layer
    tags: Layer
    # As in CoNLL, a sentence's tokens count from 1, and its root has the head 0.
    heads: Ints
    relations: Layer
    # In the file's or pipeline's own tag set.
    own_tags: Layer

    @classmethod
    def blank(cls, size: int) -> "Annotation":
        empty = Layer.blank(size)
        return cls(empty, empty, np.full(size, NO_HEAD, np.int32), empty, empty)


def with_own(annotation: Annotation, documents: Sequence[Document], tokens: Tokens) -> Annotation:
    """What the documents bring takes the place of what was predicted."""
    if not any(document.conll for document in documents):
        return annotation
    own = list(_own_rows(documents, tokens))
    parsed, heads = (np.array([entry[at] for entry in own], np.int64) for at in (0, 1))
    *columns, relations = ([row[at] for _, _, row in own] for at in (LEMMA, UPOS, XPOS, DEPREL))
    all_heads = annotation.heads.copy()
    parts: list[Ints] = [parsed]
    all_heads[parsed[heads != NO_HEAD]] = heads[heads != NO_HEAD]
    for number, document in enumerate(documents):
        if document.conll and not document.is_conll:
            chosen, cells = own_cells(document, tokens, number)
            parts.append(chosen)
            for column, more in zip(columns, cells, strict=True):
                column += more
    places, (lemmas, tags, own_tags) = np.concatenate(parts), columns
    return Annotation(
        annotation.lemmas.overlaid(places, lemmas),
        annotation.tags.overlaid(places, tags),
        all_heads,
        annotation.relations.overlaid(parsed, relations),
        annotation.own_tags.overlaid(places, own_tags),
    )


def _own_rows(documents: Sequence[Document], tokens: Tokens) -> Iterator[tuple[int, int, Row]]:
    """Each token's place, its head among the tokens, and its first word's row."""
    for document, first in zip(documents, tokens.document_offsets.tolist(), strict=False):
        sentences = parse_conll((document.conll or "").split("\n")) if document.is_conll else ()
        for number, sentence in enumerate(sentences, first):
            start, end = tokens.sentence_offsets[number : number + 2].tolist()
            if len(own := sentence.tokens()) != end - start:
                own = sentence.tokens(as_written=False)
            numbers = {row[0]: at for at, (_, rows) in enumerate(own, 1) for row in rows} | {"0": 0}
            for at, (_, rows) in enumerate(own, start):
                row = rows[0] + [EMPTY] * len(COLUMNS)
                yield at, numbers.get(row[HEAD], NO_HEAD), row
