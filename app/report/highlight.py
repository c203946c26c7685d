"""A labelled document as HTML, with gaps and nesting visible."""

import html
from collections import defaultdict
from collections.abc import Iterable, Iterator
from colorsys import hls_to_rgb
from itertools import pairwise
from typing import TYPE_CHECKING
from zlib import crc32

from setphrase.corpus.kinds import HIDDEN_KINDS, KINDS
from setphrase.models.identifier.folder import shipped_glosses

if TYPE_CHECKING:
    from setphrase.models.identifier.spans import LabelledDocument, Span

# Mostly Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = dict.fromkeys(KINDS, (140, 140, 140)) | {
    "verbal-idiom": (213, 94, 0),
    "phrasal-verb": (0, 158, 115),
    "light-verb": (204, 121, 167),
    "prepositional-verb": (86, 180, 233),
    "compound": (0, 114, 178),
    "fixed": (230, 159, 0),
    "collocation": (150, 150, 40),
    "bundle": (130, 100, 220),
}
STYLE = """
.setphrase { white-space: pre-wrap; line-height: 2 }
.setphrase mark { color: inherit; background: rgb(var(--c) / 16%) }
.setphrase mark { border-bottom: 2px solid rgb(var(--c)) }
.setphrase mark:has(mark) { padding-bottom: 4px }
.setphrase mark.gap { background: none; border-bottom-style: dotted }
.setphrase [data-kind]::after { content: attr(data-kind); font: 11px system-ui, sans-serif }
.setphrase [data-kind]::after { margin-left: 4px; vertical-align: 2px }
.setphrase [data-kind]:focus::after { content: attr(title); font-size: 13px }
""" + "".join(f"mark.{kind} {{ --c: {r} {g} {b} }}\n" for kind, (r, g, b) in COLOURS.items())
LEGEND = '<p class="setphrase">{}</p>\n'.format(
    " ".join(f'<mark class="{k}">{k}</mark>' for k in KINDS if k not in HIDDEN_KINDS or k == "name")
)


def colour_of(kind: str) -> tuple[int, int, int]:
    """A lexicon's own kind has a hue that its name decides."""
    parts = hls_to_rgb(crc32(kind.encode()) / 2**32, 0.45, 0.7)
    red, green, blue = (round(255 * part) for part in parts)
    return COLOURS.get(kind, (red, green, blue))


def style_of(kinds: Iterable[str]) -> str:
    return "".join(
        f'mark[class~="{kind}"] {{ --c: {" ".join(map(str, colour_of(kind)))} }}\n'
        for kind in kinds
        if kind not in KINDS
    )


def stretches(record: "LabelledDocument") -> Iterator[tuple[str, list[tuple["Span", bool]]]]:
    """The text in pieces. Each has the spans over it, narrowest first, and whether it is a gap."""
    opening = defaultdict(list)
    for span in record["spans"]:
        opening[span["start"]].append(span)
    text = record["text"]
    edges = {edge for span in record["spans"] for part in span["parts"] for edge in part}
    around: list[Span] = []
    for start, end in pairwise(sorted(edges | {0, len(text)})):
        around = [span for span in around if span["end"] > start] + opening[start]
        around.sort(key=lambda span: span["end"] - span["start"])
        yield text[start:end], [(s, not any(a <= start < b for a, b in s["parts"])) for s in around]


def gloss_of(span: "Span") -> str:
    """Its kind, with its function and meaning where they are known."""
    _, meaning = shipped_glosses("en").get(span["phrase"].lower(), (None, ""))
    return ", ".join(filter(None, [span["kind"], span.get("function")])) + f": {meaning}" * bool(
        meaning
    )


def highlighted(record: "LabelledDocument") -> str:
    """A span ends with its kind. Its meaning shows when it is pointed at, tapped or tabbed to."""
    pieces, end = [], 0
    for text, spans in stretches(record):
        piece, end = html.escape(text), end + len(text)
        for span, is_gap in spans:
            title = html.escape(f"{span['phrase']}: {gloss_of(span)} ({span['score']:.2f})")
            attributes = f'class="{span["kind"]}{" gap" * is_gap}" title="{title}"'
            attributes += f' data-kind="{span["kind"]}" tabindex="0"' * (span["end"] == end)
            piece = f"<mark {attributes}>{piece}</mark>"
        pieces.append(piece)
    own = style_of(sorted({span["kind"] for span in record["spans"]}))
    return f"<style>{own}</style>" * bool(own) + f'<p class="setphrase">{"".join(pieces)}</p>\n'
