"""`nlp.add_pipe("setphrase")`. spaCy imports this at every start, so it loads little until used."""

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import tee
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

_EXTENSIONS = ("phrase", "score", "parts", "source", "function")


def _key(name: str, span: Span) -> str:
    """spaCy's own key lacks the label, so two spans with the same edges would share a value."""
    return f"setphrase {name} {span.start_char} {span.end_char} {span.label_}"


def _get(name: str, span: Span) -> Any:
    return span.doc.user_data.get(_key(name, span))


def _set(name: str, span: Span, value: Any) -> None:
    span.doc.user_data[_key(name, span)] = value


class Component:
    """Fills `doc.spans[spans_key]`. A span's label is its kind.

    `span._.phrase` is the citation form, `span._.score` the score, and `span._.parts` the
    character offsets of the stretches that leave out its gaps.
    """

    def __init__(self, settings: dict[str, Any], spans_key: str, merge: bool | list[str]) -> None:
        from setphrase.pipeline.labeller import Labeller

        self._arguments, self._merge = (settings, spans_key, merge), merge
        self._labeller = Labeller(**{k: v for k, v in settings.items() if v is not None})
        self._spans_key = spans_key
        for name in _EXTENSIONS:
            if not Span.has_extension(name):
                Span.set_extension(name, getter=partial(_get, name), setter=partial(_set, name))

    def __reduce__(self) -> tuple[Any, ...]:
        # For nlp.pipe(n_process=...): each process loads the model for itself.
        return Component, self._arguments

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        """The text is labelled, not spaCy's tokens, so spans are those of every other interface."""
        docs, ahead = tee(docs)
        records = self._labeller.label_many(doc.text for doc in ahead)
        for record, doc in zip(records, docs, strict=True):
            if self._merge:
                _merge(doc, record["spans"], () if self._merge is True else self._merge)
            spans = []
            for found in record["spans"]:
                span = doc.char_span(
                    found["start"], found["end"], found["kind"], alignment_mode="expand"
                )
                if span is not None:
                    for name in _EXTENSIONS:
                        _set(name, span, found.get(name))
                    spans.append(span)
            doc.spans[self._spans_key] = spans
            yield doc


def _merge(doc: Doc, found: list[Any], kinds: Collection[str]) -> None:
    """Each unbroken expression becomes one token, whose lemma is its citation form."""
    from setphrase.models.identifier.spans import is_unit

    whole = (span for span in found if len(span["parts"]) == 1 and is_unit(span, kinds))
    spans = (
        doc.char_span(span["start"], span["end"], span["phrase"], alignment_mode="expand")
        for span in whole
    )
    with doc.retokenize() as retokeniser:
        for span in filter_spans(filter(None, spans)):
            retokeniser.merge(span, {"LEMMA": span.label_})


@Language.factory(
    "setphrase",
    assigns=["doc.spans"],
    default_config={
        "model": None,
        "threshold": None,
        "lexicon": None,
        "store": None,
        "spans_key": "setphrase",
        "merge": False,
    },
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    threshold: float | None,
    lexicon: str | None,
    store: str | None,
    spans_key: str,
    merge: bool | list[str],
) -> Component:
    settings = {"model": model, "threshold": threshold, "lexicon": lexicon, "store": store}
    return Component(settings, spans_key, merge)
