"""Labelled documents as JSON Lines, marked text, cupt, HTML, joined tokens or a table."""

import html
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import click
import orjson

from setphrase.cli.output import printable
from setphrase.corpus.conll import COLUMNS, MWE_COLUMN, ConllSentence, parse_conll
from setphrase.models.identifier.spans import LabelledDocument
from setphrase.models.identifier.tagger import Labelled
from setphrase.report.highlight import COLOURS, LEGEND, STYLE, gloss_of, highlighted, stretches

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


def render(batches: Iterable[Labelled], form: str, *, in_colour: bool) -> Iterator[bytes]:
    """A block for each batch."""
    header = {"cupt": _CUPT_HEADER, "html": _HTML_HEADER}.get(form, "")
    for batch in batches:
        if form == "jsonl":
            yield b"".join(orjson.dumps(record) + b"\n" for record in batch.records())
        elif form == "cupt":
            yield "".join([header, *_cupt(batch)]).encode()
        elif form == "tokens":
            yield "".join(" ".join(words) + "\n" for words in batch.joined_sentences()).encode()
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
        pieces.append(click.style(plain, COLOURS[kind], bold=True) if kind else plain)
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


def _cupt(batch: Labelled) -> Iterator[str]:
    tokens = batch.tokens
    offsets = tokens.sentence_offsets.tolist()
    for index, (document, marks) in enumerate(zip(batch.documents, batch.marks, strict=True)):
        bounds = offsets[tokens.document_offsets[index] : tokens.document_offsets[index + 1] + 1]
        sentences = (
            parse_conll(document.conll.split("\n"))
            if document.conll
            else _plain(batch, index, bounds)
        )
        beginning = defaultdict(list)
        for mark in marks:
            beginning[mark.members[0]].append(mark)
        name = "_".join((document.id or "text").split())
        pairs = zip(sentences, pairwise(bounds), strict=True)
        for place, (sentence, (start, end)) in enumerate(pairs, 1):
            for row in sentence.rows:
                row[:] = [*(row + ["_"] * 10)[:10], ""]
            words = [rows for _, rows in sentence.tokens()]
            own = [mark for token in range(start, end) for mark in beginning.get(token, ())]
            for number, mark in enumerate(own, 1):
                for at, row in enumerate(row for m in mark.members for row in words[m - start]):
                    row[10] += f";{number}" if at else f";{number}:{mark.span['kind']}"
            for row in sentence.rows:
                row[10] = row[10][1:] or "*"
            # PARSEME's validator wants both.
            if sentence.comment("source_sent_id") is None:
                own_id = "_".join((sentence.comment("sent_id") or f"{name}-{place}").split())
                sentence.comments.append(f"# source_sent_id = . . {own_id}")
            if sentence.comment("text") is None:
                text = document.text[tokens.starts[start] : tokens.ends[end - 1]]
                sentence.comments.append(f"# text = {' '.join(text.split())}")
            yield str(sentence)


def _plain(batch: Labelled, index: int, bounds: list[int]) -> Iterator[ConllSentence]:
    document, tokens = batch.documents[index], batch.tokens
    name = " ".join((document.id or "text").split())
    for number, (first, last) in enumerate(pairwise(bounds), 1):
        starts, ends = tokens.starts[first:last].tolist(), tokens.ends[first:last].tolist()
        comments = [f"# newdoc id = {name}"] if number == 1 else []
        rows = [
            [
                str(at),
                document.text[start:end] or "_",
                *"_______",
                "SpaceAfter=No" * (end == after) or "_",
            ]
            for at, (start, end, after) in enumerate(
                zip(starts, ends, [*starts[1:], -1], strict=True), 1
            )
        ]
        yield ConllSentence(0, comments, rows)
