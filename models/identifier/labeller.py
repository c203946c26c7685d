"""The one labeller behind every interface."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from setphrase.corpus.arrays import Ints
from setphrase.corpus.documents import Document
from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.tokens.batch import Tokens
from setphrase.corpus.tokens.spelling import fold
from setphrase.corpus.tokens.tokeniser import tokenise
from setphrase.models.identifier.decoder import DEFAULT_THRESHOLD, decode
from setphrase.models.identifier.features import UNKNOWN_WORD
from setphrase.models.identifier.inference import (
    cut_long_sentences,
    onnx_network,
    run_network,
)
from setphrase.models.identifier.model import SHIPPED_MODEL, load_model
from setphrase.models.identifier.spans import LabelledDocument, Marked, marks_of, with_frames
from setphrase.models.identifier.syntax import parse

BATCH_CHARACTERS = 2**20
# Features take far more room than tokens, so a long document gets them a slice at a time.
_SLICE_TOKENS = 2**18
_MIN_THRESHOLD = 0.01
# A language's commonest words make up most of any text in it, and little of any other.
_COMMON_WORDS, _COMMON_SHARE, _WORDS_TO_JUDGE = 5000, 0.35, 6


class LanguageWarning(UserWarning):
    pass


class Labelled(NamedTuple):
    documents: Sequence[Document]
    tokens: Tokens
    # For each document, in order of their starts.
    marks: list[list[Marked]]
    model: str

    def records(self) -> list[LabelledDocument]:
        return [
            {"id": d.id, "model": self.model, "text": d.text, "spans": [m.span for m in marks]}
            for d, marks in zip(self.documents, self.marks, strict=True)
        ]


def in_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 16
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class Labeller:
    """Marks formulaic language in text. Load it once; threads may share it.

    model: a model's folder; by default the English one in the package.
    threshold: the least probability of a span.
    """

    def __init__(
        self, model: str | os.PathLike[str] | None = None, *, threshold: float = DEFAULT_THRESHOLD
    ) -> None:
        if not _MIN_THRESHOLD <= threshold <= 1:
            raise SetphraseError(f"A threshold is from {_MIN_THRESHOLD} to 1, not {threshold}.")
        self.model = load_model(Path(model or SHIPPED_MODEL))
        self.threshold = threshold
        self._network = onnx_network(self.model.network)

    def label(self, text: str, id: str | None = None) -> LabelledDocument:
        return self.label_batch([Document(id, text)]).records()[0]

    def label_many(self, texts: Iterable[str]) -> Iterator[LabelledDocument]:
        """Lazily and in order; many times as fast as `label` on each of many short texts."""
        if isinstance(texts, str):
            raise TypeError("label_many takes several texts. For one, use label.")
        for batch in in_batches(Document(None, text) for text in texts):
            yield from self.label_batch(batch).records()

    def label_batch(self, documents: Sequence[Document]) -> Labelled:
        tokens = tokenise(documents, self.model.knowledge.language)
        return Labelled(documents, tokens, self.mark(tokens), self.model.version)

    def mark(self, tokens: Tokens) -> list[list[Marked]]:
        """The spans of each document."""
        document_starts = tokens.sentence_offsets[tokens.document_offsets]
        marks: list[list[Marked]] = [[] for _ in document_starts[1:]]
        for base, part in _slices(cut_long_sentences(tokens)):
            found = self._identify(part, base)
            owners = np.searchsorted(document_starts, [mark.members[0] for mark in found], "right")
            for owner, mark in zip(owners.tolist(), found, strict=True):
                marks[owner - 1].append(mark)
        return marks

    def _identify(self, tokens: Tokens, base: int) -> list[Marked]:
        knowledge, offsets = self.model.knowledge, tokens.sentence_offsets
        words = fold(tokens.forms)
        stems = knowledge.lemmas.stems(words)
        matches = knowledge.lexicon.features(
            knowledge.lexicon.number(stems)[tokens.form_ids], offsets
        )
        syntax = parse(knowledge.pipeline, tokens.sentences()) if knowledge.pipeline else None
        features = knowledge.statistics.features(tokens, matches, syntax)
        self._check_language(tokens, features.words)
        outputs = run_network(self._network, features, offsets)
        least = min(self.threshold, DEFAULT_THRESHOLD)
        found = decode(outputs.tag_scores, outputs.kind_scores, offsets, least)
        frames = knowledge.frames.find(stems, tokens.form_ids, offsets)
        found = with_frames(found, frames, self.threshold)
        return marks_of(found, tokens, outputs.pos, knowledge, base)

    def _check_language(self, tokens: Tokens, word_ids: Ints) -> None:
        # Capitalised words may be names, which no vocabulary holds.
        is_plain = np.array(
            [form.isalpha() and not form[0].isupper() for form in tokens.forms], bool
        )
        plain = word_ids[is_plain[tokens.form_ids]]
        common = np.count_nonzero((plain != UNKNOWN_WORD) & (plain < _COMMON_WORDS))
        if len(plain) >= _WORDS_TO_JUDGE and common < _COMMON_SHARE * len(plain):
            warnings.warn(
                f"This text doesn't look like the model's language "
                f"({self.model.knowledge.language}), so its spans may mean little.",
                LanguageWarning,
                stacklevel=1,
            )


def _slices(tokens: Tokens) -> Iterator[tuple[int, Tokens]]:
    """Runs of whole sentences, each with its first token's place and only the forms it uses."""
    offsets = tokens.sentence_offsets
    edges = np.searchsorted(offsets, np.arange(0, offsets[-1], _SLICE_TOKENS))
    if len(edges) == 1:
        yield 0, tokens
        return
    for first, last in pairwise(np.union1d(edges, len(offsets) - 1).astype(int).tolist()):
        start, end = int(offsets[first]), int(offsets[last])
        used, form_ids = np.unique(tokens.form_ids[start:end], return_inverse=True)
        yield (
            start,
            replace(
                tokens,
                forms=[tokens.forms[form] for form in used.tolist()],
                traits=tokens.traits[used],
                form_ids=form_ids,
                starts=tokens.starts[start:end],
                ends=tokens.ends[start:end],
                sentence_offsets=offsets[first : last + 1] - start,
                document_offsets=np.array([0, last - first]),
            ),
        )
