"""Finds the spans of documents, for every interface."""

import warnings
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from setphrase.core.arrays import Ints
from setphrase.core.compiled import input_size
from setphrase.core.errors import SetphraseError
from setphrase.corpus.dictionary_lemmas import dictionary_lemmas
from setphrase.corpus.documents import (
    CorpusPhrase,
    Document,
    ListedPhrase,
    checked_text,
    in_batches,
)
from setphrase.corpus.kinds import kinds_with
from setphrase.corpus.languages import LanguageWarning
from setphrase.corpus.tokens.batch import Tokens
from setphrase.corpus.tokens.tokeniser import tokenise
from setphrase.models.identifier.decoder import DEFAULT_THRESHOLD
from setphrase.models.identifier.features import UNKNOWN_WORD
from setphrase.models.identifier.folder import guess_tags
from setphrase.models.identifier.inference import (
    Inputs,
    Outputs,
    cut_long_sentences,
    find_expressions,
    onnx_network,
    run_network,
)
from setphrase.models.identifier.listed_phrases import CorpusPhrases, Lexicon
from setphrase.models.identifier.model import Model
from setphrase.models.identifier.parsing import Parse
from setphrase.models.identifier.spans import (
    Finding,
    LabelledDocument,
    Marked,
    findings_of,
    is_unit,
    marks_of,
    with_frames,
)

# Features take far more room than tokens, so a long document gets them a slice at a time.
_SLICE_TOKENS = 2**17
_MIN_THRESHOLD = 0.01
# A language's commonest words make up most of any text in it, and little of any other.
_COMMON_WORDS, _COMMON_SHARE, _WORDS_TO_JUDGE = 5000, 0.35, 6
Mapper = Callable[..., Iterable[Any]]


class Labelled(NamedTuple):
    documents: Sequence[Document]
    tokens: Tokens
    # For each document, in order of their starts.
    marks: list[list[Marked]]
    model: str
    parses: list[Parse]

    def records(self) -> list[LabelledDocument]:
        return [
            {"id": d.id, "model": self.model, "text": d.text, "spans": [m.span for m in marks]}
            for d, marks in zip(self.documents, self.marks, strict=True)
        ]

    def joined_sentences(self, kinds: Collection[str] = ()) -> list[list[str]]:
        """Tokens, with each phrase's joined by underscores where its first word stood.

        Of phrases that share a word the longest is joined.
        """
        words = [self.tokens.forms[form] for form in self.tokens.form_ids.tolist()]
        marks = [m for marks in self.marks for m in marks if is_unit(m.span, kinds)]
        taken: set[int] = set()
        for members in sorted((mark.members for mark in marks), key=len, reverse=True):
            if taken.isdisjoint(members):
                taken.update(members)
                joined = "_".join(words[member] for member in members).replace("_-_", "-")
                for member in members:
                    words[member] = joined if member == members[0] else ""
        bounds = pairwise(self.tokens.sentence_offsets.tolist())
        return [list(filter(None, words[start:end])) for start, end in bounds]


class Tagger:
    """Marks spans with a model, a lexicon and a corpus's phrases that are already loaded."""

    def __init__(
        self,
        model: Model,
        threshold: float = DEFAULT_THRESHOLD,
        lexicon: Sequence[ListedPhrase] = (),
        phrases: Sequence[CorpusPhrase] | None = None,
    ) -> None:
        """phrases: a corpus's, in place of any that a refreshed model has."""
        if not _MIN_THRESHOLD <= threshold <= 1:
            raise SetphraseError(f"A threshold is from {_MIN_THRESHOLD} to 1, not {threshold}.")
        self.model, self.threshold = model, threshold
        self._arguments = model, threshold, lexicon, phrases
        self.kinds = kinds_with(entry.kind for entry in lexicon)
        self._network = onnx_network(model.network) if model.network else None
        self.scorer = onnx_network(model.scorer) if model.scorer else None
        language = model.knowledge.language
        lemmas = model.knowledge.lemmas if language == "en" else dictionary_lemmas(language)
        self._lexicon = self._corpus = None
        if lexicon:
            self._lexicon = Lexicon(lexicon, lemmas, language)
        phrases = model.knowledge.phrases if phrases is None else phrases
        if phrases := [phrase for phrase in phrases if phrase.score >= threshold]:
            self._corpus = CorpusPhrases(phrases, lemmas, language)

    def __getstate__(self) -> Any:
        """What it has loaded and not the paths, which another process may not have."""
        return self._arguments

    def __setstate__(self, arguments: Any) -> None:
        Tagger.__init__(self, *arguments)

    def label(self, text: str, id: str | None = None) -> LabelledDocument:
        return self.label_batch([Document(id, checked_text(text))]).records()[0]

    def label_many(self, texts: Iterable[str], *, threads: int = 1) -> Iterator[LabelledDocument]:
        """Lazily and in order; many times as fast as `label` on each of many short texts."""
        if isinstance(texts, str):
            raise TypeError("label_many takes several texts. For one, use label.")
        for batch in self.label_documents(
            (Document(None, checked_text(text)) for text in texts), threads
        ):
            yield from batch.records()

    def label_documents(self, documents: Iterable[Document], threads: int) -> Iterator[Labelled]:
        """In order, reading only a little ahead."""
        if threads == 1:
            yield from map(self.label_batch, in_batches(documents))
            return
        running: deque[Future[Labelled]] = deque()
        # The slices of a long document have their own threads, since its batch waits for them.
        with ThreadPoolExecutor(threads) as slices, ThreadPoolExecutor(threads) as batches:
            for batch in in_batches(documents):
                running.append(batches.submit(self.label_batch, batch, slices.map))
                if len(running) > threads:
                    yield running.popleft().result()
            yield from map(Future.result, running)

    def label_batch(self, documents: Sequence[Document], each: Mapper = map) -> Labelled:
        with input_size(sum(len(document.text) for document in documents)):
            tokens = tokenise(documents, self.model.knowledge.language)
            marks, parses = self._mark_and_parse(tokens, each)
        return Labelled(documents, tokens, marks, self.model.version, parses)

    def mark(self, tokens: Tokens, each: Mapper = map) -> list[list[Marked]]:
        """The spans of each document."""
        return self._mark_and_parse(tokens, each)[0]

    def parse(self, tokens: Tokens) -> list[Parse]:
        slices = (own for _, own in _slices(cut_long_sentences(tokens)))
        return [Parse.of(self.run_network(own)[1], own.sentence_offsets) for own in slices]

    def _mark_and_parse(
        self, tokens: Tokens, each: Mapper
    ) -> tuple[list[list[Marked]], list[Parse]]:
        parses = []
        document_starts = tokens.sentence_offsets[tokens.document_offsets]
        marks: list[list[Marked]] = [[] for _ in document_starts[1:]]
        for found, parse in each(self._identify, _slices(cut_long_sentences(tokens))):
            parses.append(parse)
            owners = np.searchsorted(document_starts, [mark.members[0] for mark in found], "right")
            for owner, mark in zip(owners.tolist(), found, strict=True):
                marks[owner - 1].append(mark)
        return marks, parses

    def run_network(self, tokens: Tokens) -> tuple[Inputs, Outputs]:
        assert self._network
        inputs = self.model.knowledge.inputs(tokens)
        self._check_language(tokens, inputs.features.words)
        return inputs, run_network(self._network, inputs.features, tokens.sentence_offsets)

    def _identify(self, part: tuple[int, Tokens]) -> tuple[list[Marked], Parse]:
        base, tokens = part
        if self._network:
            findings, parse = self._model_findings(tokens)
        else:
            pos = guess_tags(tokens, self.model.knowledge.language)
            findings, parse = [], Parse(pos, pos[:0], pos[:0])
        if self._corpus:
            findings = self._corpus.supplement(findings, tokens, parse.pos)
        if self._lexicon:
            findings = self._lexicon.overrule(findings, tokens, parse.pos)
        return marks_of(findings, tokens, base), parse

    def _model_findings(self, tokens: Tokens) -> tuple[list[Finding], Parse]:
        knowledge, offsets = self.model.knowledge, tokens.sentence_offsets
        inputs, outputs = self.run_network(tokens)
        least = min(self.threshold, DEFAULT_THRESHOLD)
        found = find_expressions(self.scorer, knowledge.phrasicon, inputs, outputs, least)
        frames = knowledge.frames.find(
            knowledge.lemmas.stems(tokens.folded), tokens.form_ids, offsets
        )
        findings = findings_of(
            *with_frames(found, frames, self.threshold, knowledge), tokens, outputs.pos, knowledge
        )
        return findings, Parse.of(outputs, offsets)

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
                flags=tokens.flags[used],
                form_ids=form_ids,
                starts=tokens.starts[start:end],
                ends=tokens.ends[start:end],
                sentence_offsets=offsets[first : last + 1] - start,
                document_offsets=np.array([0, last - first]),
            ),
        )
