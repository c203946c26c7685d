"""A store's documents: a list of them, and each with its spans."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus, Part
from setphrase.analysis.memory import remembered
from setphrase.analysis.names import ids_of, names_of
from setphrase.analysis.phrases.selection import with_decisions
from setphrase.analysis.subcorpus import field_names
from setphrase.core.arrays import Ints, lengths_of, offsets_of
from setphrase.core.errors import SetphraseError
from setphrase.corpus.documents import ListedPhrase
from setphrase.corpus.store.snapshot import Snapshot

_SCHEMA = pa.schema(
    {
        "number": pa.int64(),
        "name": pa.string(),
        "id": pa.string(),
        "group": pa.string(),
        "time": pa.timestamp("us", "UTC"),
        "words": pa.int64(),
    }
)
_SPAN_COLUMNS = ["start", "end", "parts", "phrase", "kind", "score", "source", "function"]
_REST_OF_WORD = re.compile(r"\S{0,100}")


def list_documents(corpus: Corpus) -> pa.Table:
    """With a column for each field."""
    fields = [name for name in field_names(corpus.snapshot) if name not in _SCHEMA.names]
    schema = pa.schema([*_SCHEMA, *((name, pa.string()) for name in fields)])
    names = names_of(corpus.snapshot)

    def rows(part: Part) -> pa.Table:
        every = np.arange(len(part.rows))
        own, numbers = part.documents(every, ["id", "group", "time"]), part.numbers(every)
        columns = [numbers, names.take(numbers - 1), *own.columns, part.document_words()]
        return pa.table([*columns, *map(part.values, fields)], schema=schema)

    return pa.concat_tables([schema.empty_table(), *corpus.each(rows)])


def spans_of(
    part: Part, documents: Ints, lexicon: Sequence[ListedPhrase], within: range = range(2**31 - 1)
) -> list[list[dict[str, Any]]]:
    """For each document, those that touch these characters, as the lexicon would have them."""
    spans = part.spans(_SPAN_COLUMNS)
    spans = spans.take(np.flatnonzero(np.isin(spans["document"].to_numpy(), documents)))
    starts, ends = spans["start"].to_numpy(), spans["end"].to_numpy()
    spans = spans.filter((ends > within.start) & (starts < within.stop))
    found: dict[int, list[dict[str, Any]]] = {number: [] for number in documents.tolist()}
    for span in with_decisions(spans, lexicon).to_pylist():
        found[span.pop("document")].append(span)
    return list(found.values())


def read_document(
    corpus: Corpus,
    name: str,
    number: int | None,
    start: int,
    end: int | None,
    lexicon: Sequence[ListedPhrase],
) -> dict[str, Any]:
    """The corpus is a whole store. Of documents with one name, `number` chooses."""
    ids, names = ids_of(corpus.snapshot), names_of(corpus.snapshot)
    is_named = pc.or_kleene(pc.equal(ids, name), pc.equal(names, name))
    if not (numbers := (np.flatnonzero(is_named.fill_null(False)) + 1).tolist()):
        raise SetphraseError(f"{corpus.snapshot.path} has no document {name[:200]!r}.")
    place = numbers.index(number) if number in numbers else 0
    offsets = offsets_of(lengths_of([part.rows for part in corpus.parts]))
    at = int(np.searchsorted(offsets, numbers[place])) - 1
    part, own = corpus.parts[at], np.array([numbers[place] - 1 - offsets[at]])
    table = part.documents(own, ["id", "time", "group", "metadata", "text"])
    [record] = table.to_pylist(maps_as_pydicts="strict")
    text = record["text"]

    def between_words(at: int) -> int:
        rest = _REST_OF_WORD.match(text, at)
        return rest.end() if rest and at else 0

    start, end = between_words(start), len(text) if end is None else between_words(end)
    record |= {
        "number": numbers[place],
        "name": names[numbers[place] - 1].as_py(),
        "model": part.segment.model,
        "length": len(text),
        "offset": start,
        "text": text[start:end],
        "spans": spans_of(part, own, lexicon, range(start, end))[0],
    }
    add_listed([record], lexicon, corpus.snapshot)
    return dict(record)


def add_listed(
    records: Sequence[dict[str, Any]], lexicon: Sequence[ListedPhrase], snapshot: Snapshot
) -> None:
    """Gives records the uses of accepted entries and, where no model could, of the store's rows."""
    language, segments = snapshot.manifest.settings.language, snapshot.manifest.segments
    wants_rows = language != "en" and not any(segment.spans for segment in segments)
    if not (wants_rows or any(not entry.is_rejected for entry in lexicon)):
        return
    from setphrase.analysis.phrases.for_labelling import corpus_phrases
    from setphrase.models.identifier.model import Model
    from setphrase.models.identifier.tagger import Tagger

    def load() -> Tagger:
        phrases = corpus_phrases(snapshot, language) if wants_rows else []
        return Tagger(Model.without_network(language), lexicon=lexicon, phrases=phrases)

    tagger = remembered(snapshot, ("tagger", *lexicon), load)
    for record, own in zip(records, tagger.label_many(r["text"] for r in records), strict=True):
        stored = {str(span["parts"]): span for span in record["spans"]}
        places = {(span["phrase"].lower(), span["end"]) for span in record["spans"]}
        for span in own["spans"]:
            parts = (np.array(span["parts"]) + record.get("offset", 0)).tolist()
            if (span["phrase"].lower(), parts[-1][1]) not in places:
                stored[str(parts)] = span | {
                    "start": parts[0][0],
                    "end": parts[-1][1],
                    "parts": parts,
                }
        record["spans"] = sorted(stored.values(), key=lambda span: span["start"])
