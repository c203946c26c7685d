"""A file's own tags and lemmas, kept beside its text in `Document.conll`.

Such a text is tokenised like any other, so that its counts are the plain text's. After a first line
that names the layout, each of the file's tokens has four cells, all joined by tabs: how many
characters it is to the next token, the lemma, the universal part of speech, and the file's own tag.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from setphrase.core.arrays import Ints, offsets_of, owners_of
from setphrase.corpus.documents import STANDOFF, Document
from setphrase.corpus.tokens.batch import Tokens
from setphrase.corpus.tokens.flags import WORD
from setphrase.corpus.tokens.spelling import CLITICS

# The file marks its sentences, and each is a paragraph of the text.
_WITH_SENTENCES = f"{STANDOFF} sentences\n"
_CELLS = 4


def packed(cells: list[str], *, has_sentences: bool) -> str:
    return (_WITH_SENTENCES if has_sentences else f"{STANDOFF}\n") + "\t".join(cells)


def own_cells(document: Document, tokens: Tokens, number: int) -> tuple[Ints, list[list[str]]]:
    """Places among the tokens, and their lemmas, parts of speech and tags.

    Of a token that we split, one piece has them: "did" in "didn't", and "term" in "long-term".
    """
    cells = (document.conll or "").partition("\n")[2].split("\t")
    first, last = tokens.sentence_offsets[tokens.document_offsets[number : number + 2]]
    own_starts = offsets_of(np.array(cells[::_CELLS], np.int64))[:-1]
    owners = np.searchsorted(own_starts, tokens.starts[first:last], "right") - 1
    forms, inverse = np.unique(tokens.form_ids[first:last], return_inverse=True)
    is_free = np.array([tokens.folded[form] not in CLITICS for form in forms.tolist()], bool)
    is_head = (is_free & (tokens.flags[forms] & WORD).astype(bool))[inverse]
    order = np.lexsort((is_head, owners))
    chosen = order[np.diff(owners[order], append=-1) != 0]
    rows = (owners[chosen] * _CELLS).tolist()
    return first + chosen, [[cells[row + at] for row in rows] for at in range(1, _CELLS)]


def with_own_sentences(tokens: Tokens, documents: Sequence[Document]) -> Tokens:
    """A full stop inside a sentence that the file marks doesn't end it."""
    marked = [bool(d.conll and d.conll.startswith(_WITH_SENTENCES)) for d in documents]
    if not any(marked):
        return tokens
    owners = owners_of(tokens.document_offsets).tolist()
    starts = tokens.starts[tokens.sentence_offsets[:-1]].tolist()
    is_kept = np.ones(len(tokens.sentence_offsets), bool)
    is_kept[:-1] = [
        not marked[owner] or documents[owner].text.endswith("\n\n", 0, start)
        for owner, start in zip(owners, starts, strict=True)
    ]
    is_kept[tokens.document_offsets] = True
    return replace(
        tokens,
        sentence_offsets=tokens.sentence_offsets[is_kept],
        document_offsets=offsets_of(is_kept.astype(np.int64))[tokens.document_offsets],
    )
