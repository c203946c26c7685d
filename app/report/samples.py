"""A few documents from across a corpus, with their spans."""

import html
from typing import Any

import numpy as np
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus, Part
from setphrase.report.highlight import highlighted

_DOCUMENTS, _CHARACTERS = 8, 1400
_SPAN_COLUMNS = ["start", "end", "parts", "phrase", "kind", "score", "source"]


def sample_documents(corpus: Corpus) -> str:
    """From each eighth of the labelled text, the document whose opening shows the most."""
    parts = [part for part in corpus.parts if part.segment.spans]
    step = -(-len(parts) // _DOCUMENTS) or 1
    chosen = parts[::step]
    return "".join(page for part in chosen for page in _samples(part, _DOCUMENTS // len(chosen)))


def _samples(part: Part, size: int) -> list[str]:
    spans = part.spans(_SPAN_COLUMNS)
    spans = spans.filter(pc.less_equal(spans["end"], _CHARACTERS))
    # Names are many and dull; gaps are few and telling.
    interest = pc.not_equal(spans["kind"], "name").to_numpy() * (
        2 * pc.list_value_length(spans["parts"]).to_numpy() - 1
    )
    totals = np.bincount(spans["document"].to_numpy(), interest, len(part.rows)) * ~part.is_copy
    groups = np.array_split(np.arange(len(totals)), size)
    best = np.array([group[totals[group].argmax()] for group in groups if totals[group].any()], int)
    pages = []
    for number, row in zip(best, part.documents(best, ["id", "text"]).to_pylist(), strict=True):
        text = row["text"][:_CHARACTERS] + "…" * (len(row["text"]) > _CHARACTERS)
        own = spans.filter(pc.equal(spans["document"], number)).to_pylist()
        record: Any = {"text": text, "spans": own}
        title = html.escape((row["id"] or "")[:200])
        pages.append(f"<article><h3>{title}</h3>{highlighted(record)}</article>")
    return pages
