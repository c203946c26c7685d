"""Labelled documents as JSON Lines, marked text, cupt or HTML."""

import html
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

import click
import orjson

from setphrase.cli.output import printable
from setphrase.corpus.conll import ConllSentence, parse_conll
from setphrase.corpus.kinds import KINDS
from setphrase.models.identifier.labeller import Labelled
from setphrase.models.identifier.spans import LabelledDocument, Span

_COLOURS = dict(
    zip(
        KINDS,
        (
            *((213, 94, 0), (0, 158, 115), (204, 121, 167), (86, 180, 233), (0, 114, 178)),
            *((140, 140, 140), (230, 159, 0), (150, 150, 40), (130, 100, 220)),
            *((140, 140, 140), (140, 140, 140)),
        ),
        strict=True,
    )
)
_CUPT_HEADER = (
    "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE\n"
)
_HTML_HEADER = (
    '<!doctype html>\n<meta charset="utf-8">\n<title>setphrase</title>\n<style>\n'
    "body { font: 17px/1.8 Georgia, serif; max-width: 46em; margin: 2em auto; padding: 0 1em }\n"
    "h2, nav { font: 13px/2 sans-serif; color: #555 }\np { white-space: pre-wrap }\n"
    "mark { color: inherit; background: rgb(var(--c) / 18%) }\n"
    "mark { border-bottom: 2px solid rgb(var(--c)) }\n"
    "mark.gap { background: none; border-bottom-style: dotted }\n"
    + "".join(f".{kind} {{ --c: {r} {g} {b} }}\n" for kind, (r, g, b) in _COLOURS.items())
    + "</style>\n<nav>"
    + " ".join(f'<mark class="{kind}">{kind}</mark>' for kind in KINDS[:-2])
    + "</nav>\n"
)


def render(batches: Iterable[Labelled], form: str, *, in_colour: bool) -> Iterator[bytes]:
    """A block for each batch."""
    header = {"cupt": _CUPT_HEADER, "html": _HTML_HEADER}.get(form, "")
    for batch in batches:
        if form == "jsonl":
            yield b"".join(orjson.dumps(record) + b"\n" for record in batch.records())
        elif form == "cupt":
            yield "".join([header, *_cupt(batch)]).encode()
        elif form == "html":
            yield "".join([header, *map(_html, batch.records())]).encode()
        else:
            yield "".join(_text(record, in_colour) for record in batch.records()).encode()
        header = ""


def _stretches(record: LabelledDocument) -> Iterator[tuple[str, Span | None, bool]]:
    """The text in pieces, each with the narrowest span over it and whether it lies in a gap."""
    opening = defaultdict(list)
    for span in record["spans"]:
        opening[span["start"]].append(span)
    text = record["text"]
    edges = {edge for span in record["spans"] for part in span["parts"] for edge in part}
    around: list[Span] = []
    for start, end in pairwise(sorted(edges | {0, len(text)})):
        around = [span for span in around if span["end"] > start] + opening[start]
        holding = [s for s in around if any(first <= start < last for first, last in s["parts"])]
        narrowest = min(holding or around, key=lambda s: s["end"] - s["start"], default=None)
        yield text[start:end], narrowest, not holding


def _coloured(record: LabelledDocument) -> str:
    return "".join(
        printable(text)
        if span is None or is_gap
        else click.style(printable(text), _COLOURS[span["kind"]], bold=True)
        for text, span, is_gap in _stretches(record)
    )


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
        f"  {printable(span['phrase']):{min(width, 40)}}  {span['score']:.2f}  {span['kind']}\n"
        for span in record["spans"]
    ]
    name = record["id"]
    heading = f"# {printable(name)}\n" if name and not name.startswith("stdin:") else ""
    return "".join([heading, body.rstrip(), "\n", *lines])


def _html(record: LabelledDocument) -> str:
    pieces = []
    for text, span, is_gap in _stretches(record):
        piece = html.escape(text)
        if span is not None:
            title = html.escape(f"{span['phrase']}: {span['kind']}, {span['score']:.2f}")
            piece = f'<mark class="{span["kind"]}{" gap" * is_gap}" title="{title}">{piece}</mark>'
        pieces.append(piece)
    return f"<h2>{html.escape(record['id'] or '')}</h2>\n<p>{''.join(pieces)}</p>\n"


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
        for sentence, (start, end) in zip(sentences, pairwise(bounds), strict=True):
            codes = defaultdict(list)
            own = [mark for token in range(start, end) for mark in beginning.get(token, ())]
            for number, mark in enumerate(own, 1):
                codes[mark.members[0]].append(f"{number}:{mark.span['kind']}")
                for member in mark.members[1:]:
                    codes[member].append(str(number))
            for row in sentence.rows:
                row[:] = [*(row + ["_"] * 10)[:10], "*"]
            for token, row in enumerate(sentence.words, start):
                row[10] = ";".join(codes[token]) or "*"
            sentence.comments = [c for c in sentence.comments if "global.columns" not in c]
            yield str(sentence)


def _plain(batch: Labelled, index: int, bounds: list[int]) -> Iterator[ConllSentence]:
    document, tokens = batch.documents[index], batch.tokens
    name = " ".join((document.id or "text").split())
    for number, (first, last) in enumerate(pairwise(bounds), 1):
        starts, ends = tokens.starts[first:last].tolist(), tokens.ends[first:last].tolist()
        comments = [f"# newdoc id = {name}"] if number == 1 else []
        comments.append(f"# source_sent_id = . . {name.replace(' ', '_')}-{number}")
        comments.append(f"# text = {' '.join(document.text[starts[0] : ends[-1]].split())}")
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
