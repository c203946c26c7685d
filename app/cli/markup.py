"""Labelled documents as JSON Lines, marked text, cupt, HTML, joined tokens or a table."""

import html
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import click
import orjson

from setphrase.cli.cupt import cupt_of
from setphrase.cli.output import printable
from setphrase.corpus.conll import COLUMNS, MWE_COLUMN
from setphrase.models.identifier.spans import LabelledDocument
from setphrase.models.identifier.tagger import Labelled
from setphrase.pipeline.labeller import Labeller
from setphrase.report.highlight import LEGEND, STYLE, colour_of, gloss_of, highlighted, stretches

if TYPE_CHECKING:
    import pyarrow as pa

_CUPT_HEADER = f"# global.columns = {' '.join(COLUMNS)} {MWE_COLUMN}\n"
_HTML_HEADER = f"""<!doctype html>
<meta charset="utf-8">
<title>setphrase</title>
<style>
body {{ font: 17px Georgia, serif; max-width: 46em; margin: 2em auto; padding: 0 1em }}
h2, nav, ul {{ font: 13px sans-serif; color: #555 }}{STYLE}</style>
<nav>{LEGEND}</nav>
"""


def render(
    batches: Iterable[Labelled],
    form: str,
    labeller: Labeller,
    *,
    kinds: Collection[str],
    in_colour: bool,
) -> Iterator[bytes]:
    """A block for each batch."""
    header = {"cupt": _CUPT_HEADER, "html": _HTML_HEADER}.get(form, "")
    for batch in batches:
        if form == "jsonl":
            yield b"".join(orjson.dumps(record) + b"\n" for record in batch.records())
        elif form == "cupt":
            yield "".join([header, *cupt_of(batch, labeller.annotate(batch))]).encode()
        elif form == "tokens":
            yield "".join(
                " ".join(words) + "\n" for words in batch.joined_sentences(kinds)
            ).encode()
        elif form == "html":
            yield "".join([header, *map(_html, batch.records())]).encode()
        else:
            yield "".join(_text(record, in_colour) for record in batch.records()).encode()
        header = ""


def span_rows(batches: Iterable[Labelled]) -> "pa.RecordBatchReader":
    """A row a span. `match` is its text, with … for each gap."""
    import pyarrow as pa

    texts = dict.fromkeys(["match", "phrase", "kind"], pa.string())
    schema = pa.schema(
        {"id": pa.string(), "start": pa.int64(), "end": pa.int64(), **texts}
        | {
            "score": pa.float64(),
            "source": pa.string(),
            "function": pa.string(),
            "model": pa.string(),
        }
    )

    def rows(batch: Labelled) -> list[dict[str, object]]:
        return [
            {**record, **span, "match": " … ".join(record["text"][a:b] for a, b in span["parts"])}
            for record in batch.records()
            for span in record["spans"]
        ]

    tables = (pa.RecordBatch.from_pylist(rows(batch), schema) for batch in batches)
    return pa.RecordBatchReader.from_batches(schema, tables)


def _coloured(record: LabelledDocument) -> str:
    pieces = []
    for text, spans in stretches(record):
        kind = next((span["kind"] for span, is_gap in spans if not is_gap), None)
        plain = printable(text)
        pieces.append(click.style(plain, colour_of(kind), bold=True) if kind else plain)
    return "".join(pieces)


def _bracketed(record: LabelledDocument) -> str:
    brackets: dict[int, str] = defaultdict(str)
    for start, end in (part for span in record["spans"] for part in span["parts"]):
        brackets[start] += "["
        brackets[end] = "]" + brackets[end]
    text = record["text"]
    edges = pairwise([*sorted({0, *brackets}), len(text)])
    return "".join(brackets[start] + text[start:end] for start, end in edges)


def _text(record: LabelledDocument, in_colour: bool) -> str:
    """The text with its expressions marked, then a line for each."""

    body = _coloured(record) if in_colour else printable(_bracketed(record))
    width = max((len(span["phrase"]) for span in record["spans"]), default=0)
    lines = [
        f"  {printable(span['phrase']):{min(width, 40)}}  {span['score']:.2f}  {gloss_of(span)}\n"
        for span in record["spans"]
    ]
    name = record["id"]
    heading = f"# {printable(name)}\n" if name and not name.startswith("stdin:") else ""
    return "".join([heading, body.rstrip(), "\n", *lines])


def _html(record: LabelledDocument) -> str:
    return f"<h2>{html.escape(record['id'] or '')}</h2>\n{highlighted(record)}{_glossary(record)}"


def _glossary(record: LabelledDocument) -> str:
    glosses = {span["phrase"]: gloss_of(span) for span in record["spans"]}
    rows = (
        f"<li><b>{html.escape(phrase)}</b> {html.escape(gloss)}"
        for phrase, gloss in glosses.items()
        if ":" in gloss
    )
    return f"<ul>{''.join(rows)}</ul>\n"
