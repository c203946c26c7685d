"""Labelled documents as JSON Lines, marked text, cupt, HTML or joined tokens."""

import html
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from pathlib import PureWindowsPath

import click
import orjson

from setphrase.cli.cupt import cupt_of
from setphrase.cli.output import printable
from setphrase.corpus.conll import COLUMNS, MWE_COLUMN
from setphrase.models.identifier.spans import LabelledDocument
from setphrase.models.identifier.tagger import Labelled
from setphrase.pipeline.labeller import Labeller
from setphrase.report.highlight import LEGEND, STYLE, colour_of, gloss_of, highlighted, stretches

_CUPT_HEADER = f"# global.columns = {' '.join(COLUMNS)} {MWE_COLUMN}\n"
_HTML_HEADER = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Marked expressions</title>
<style>
:root {{ color-scheme: light dark }}
body {{ font: 17px Georgia, serif; max-width: 46em; margin: 2em auto; padding: 0 1em }}
body {{ overflow-wrap: anywhere }}
h1, h2, ul {{ font-family: system-ui, sans-serif }}
h1 {{ font-size: 20px }}
h2, ul {{ font-size: 14px; line-height: 1.6 }}{STYLE}</style>
<main>
<h1>Marked expressions</h1>
{LEGEND}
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
    name = record["id"] or ""
    # The page may be shared, and a path tells whose it was.
    name = PureWindowsPath(name).name if PureWindowsPath(name).root else name
    glosses = {span["phrase"]: gloss_of(span) for span in record["spans"]}
    rows = "".join(
        f"<li><b>{html.escape(phrase)}</b> {html.escape(gloss)}"
        for phrase, gloss in glosses.items()
    )
    return (
        f"<h2>{html.escape(name)}</h2>\n" * bool(name) + f"{highlighted(record)}<ul>{rows}</ul>\n"
    )


def one_record(record: LabelledDocument, form: str) -> bytes:
    if form == "jsonl":
        return orjson.dumps(record) + b"\n"
    return (_HTML_HEADER + _html(record) if form == "html" else _text(record, False)).encode()
