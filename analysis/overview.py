"""What a store holds, and so which questions it can answer."""

from typing import Any

import pyarrow.compute as pc

from setphrase.analysis.bins import bins_of
from setphrase.analysis.corpus import Corpus
from setphrase.analysis.subcorpus import list_fields
from setphrase.corpus.languages import code_of

_VALUES = 200


def overview_of(corpus: Corpus) -> dict[str, Any]:
    """Each field has how many values it takes, and those with the most documents."""
    table, fields = list_fields(corpus.snapshot), []
    for name in sorted(table["field"].unique().to_pylist(), key=lambda name: name != "group"):
        own = table.filter(pc.equal(table["field"], name)).sort_by([("documents", "descending")])
        values = sorted(own["value"][:_VALUES].to_pylist())
        fields.append({"name": name, "size": len(own), "values": values})
    segments = corpus.snapshot.manifest.segments
    return {
        "language": code_of(corpus.language),
        "documents": corpus.documents,
        "copies": corpus.copies,
        "words": corpus.words,
        "fields": fields,
        "has_times": len(bins_of(corpus, "time").rows) > 1,
        "has_spans": bool(segments) and all(segment.spans for segment in segments),
    }
