"""The one labeller behind every interface."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TypedDict

import numpy as np

from setphrase.corpus.arrays import Ints
from setphrase.corpus.documents import Document
from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.kinds import TRAINED_KINDS
from setphrase.corpus.tokens.batch import Tokens
from setphrase.corpus.tokens.spelling import fold, spell_out
from setphrase.corpus.tokens.tokeniser import tokenise
from setphrase.models.identifier.citation import citation_form
from setphrase.models.identifier.decoder import DEFAULT_THRESHOLD, Found, decode
from setphrase.models.identifier.inference import (
    cut_long_sentences,
    lexicon_features,
    onnx_network,
    run_network,
)
from setphrase.models.identifier.model import SHIPPED_MODEL, load_model
from setphrase.models.identifier.syntax import POS_TAGS, parse

BATCH_CHARACTERS = 2**20
# Features take far more room than tokens, so a long document gets them a slice at a time.
_SLICE_TOKENS = 2**18
_MIN_THRESHOLD = 0.01


class Span(TypedDict):
    start: int
    end: int
    parts: list[list[int]]
    phrase: str
    kind: str
    score: float
    source: str


class LabelledDocument(TypedDict):
    id: str | None
    model: str
    text: str
    spans: list[Span]


class Marked(NamedTuple):
    """A span, with its tokens' places in the batch and their folded words."""

    span: Span
    members: list[int]
    words: list[str]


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
            found, pos = self._identify(part)
            firsts = found.members[found.member_offsets[:-1]] + base
            owners = np.searchsorted(document_starts, firsts, "right") - 1
            for owner, mark in zip(
                owners.tolist(), self._marks(part, base, found, pos), strict=True
            ):
                marks[owner].append(mark)
        return marks

    def _identify(self, tokens: Tokens) -> tuple[Found, Ints]:
        knowledge, offsets = self.model.knowledge, tokens.sentence_offsets
        matches = lexicon_features(tokens, knowledge.lexicon, knowledge.lemmas)
        syntax = parse(knowledge.pipeline, tokens.sentences()) if knowledge.pipeline else None
        features = knowledge.statistics.features(tokens, matches, syntax)
        outputs = run_network(self._network, features, offsets)
        return decode(outputs.tag_scores, outputs.kind_scores, offsets, self.threshold), outputs.pos

    def _marks(self, tokens: Tokens, base: int, found: Found, pos: Ints) -> Iterator[Marked]:
        members = (found.members + base).tolist()
        starts, ends = tokens.starts[found.members].tolist(), tokens.ends[found.members].tolist()
        forms = [tokens.forms[form] for form in tokens.form_ids[found.members].tolist()]
        words, tags = fold(forms), [POS_TAGS[tag] for tag in pos[found.members].tolist()]
        for (first, last), kind_id, score in zip(
            pairwise(found.member_offsets.tolist()),
            found.kinds.tolist(),
            found.scores.round(2).tolist(),
            strict=True,
        ):
            kind = TRAINED_KINDS[kind_id]
            if kind == "name":
                phrase = spell_out(" ".join(forms[first:last]))
            else:
                phrase = citation_form(
                    words[first:last], tags[first:last], kind, self.model.knowledge
                )
            parts = [[starts[first], ends[first]]]
            for at in range(first + 1, last):
                if members[at] == members[at - 1] + 1:
                    parts[-1][1] = ends[at]
                else:
                    parts.append([starts[at], ends[at]])
            span: Span = {
                "start": starts[first],
                "end": ends[last - 1],
                "parts": parts,
                "phrase": phrase,
                "kind": kind,
                "score": score,
                "source": "model",
            }
            yield Marked(span, members[first:last], words[first:last])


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
