"""Labelled documents as JSON Lines, marked text, cupt, HTML or joined tokens."""

import html
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

import click
import orjson

from setphrase.cli.output import printable
from setphrase.corpus.conll import ConllSentence, parse_conll
from setphrase.models.identifier.labeller import Labelled
from setphrase.models.identifier.spans import LabelledDocument
from setphrase.report.highlight import COLOURS, LEGEND, STYLE, highlighted, stretches

_CUPT_HEADER = (
    "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE\n"
)
_HTML_HEADER = f"""<!doctype html>
<meta charset="utf-8">
<title>setphrase</title>
<style>
body {{ font: 17px Georgia, serif; max-width: 46em; margin: 2em auto; padding: 0 1em }}
h2, nav {{ font: 13px sans-serif; color: #555 }}{STYLE}</style>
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
        f"  {printable(span['phrase']):{min(width, 40)}}  {span['score']:.2f}  {span['kind']}\n"
        for span in record["spans"]
    ]
    name = record["id"]
    heading = f"# {printable(name)}\n" if name and not name.startswith("stdin:") else ""
    return "".join([heading, body.rstrip(), "\n", *lines])


def _html(record: LabelledDocument) -> str:
    return f"<h2>{html.escape(record['id'] or '')}</h2>\n{highlighted(record)}"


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
