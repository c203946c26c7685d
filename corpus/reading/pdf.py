"""The text layer of a PDF, in paragraphs and without its running heads."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

import pypdfium2

from setphrase.core.errors import UnreadableFileError
from setphrase.corpus.documents import MAX_DOCUMENT_SIZE, BadRecord, Record
from setphrase.corpus.reading.decoding import read_bytes
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.running_text import LINE, PARAGRAPH, RunningText, described
from setphrase.corpus.reading.sources import Source

MAX_PAGES = 50_000
# PDFium's marks for a hyphen at a line's end, after which it has no line break.
_HYPHENS = "\x02\ufffe"
_LINE = re.compile(f"\\S[^\r\n{_HYPHENS}]*+[{_HYPHENS}]?")
_PAGE_NUMBER = re.compile(
    r"\W*(?:[a-z]+\.? )?(?:\d{1,5}|[ivx]{1,6})(?: ?(?:/|[a-z]+) ?\d{1,5})?\W*"
)
# Shares of a page's height: where a running head may be, and where nothing else is.
_MARGIN, _EDGE = 0.15, 0.05
_not_thread_safe = threading.Lock()


class _Line(NamedTuple):
    text: str
    bottom: float
    size: float
    width: float
    # From the nearer of the page's top and foot, as a share of its height.
    inset: float


def _lines_of(page: Any) -> list[_Line]:
    layer, (_, foot, _, top), lines = page.get_textpage(), page.get_bbox(), []
    for found in _LINE.finditer(layer.get_text_range(errors="replace")):
        text = found[0].rstrip()
        places = (found.start() + at for at in (0, len(text) // 2, len(text) - 1))
        numbers = [pypdfium2.raw.FPDFText_GetCharIndexFromTextIndex(layer, at) for at in places]
        boxes = [layer.get_charbox(number, loose=True) for number in numbers if number >= 0]
        boxes = boxes or [(0, (top + foot) / 2) * 2]
        bottom, size = median(b[1] for b in boxes), median(b[3] - b[1] for b in boxes)
        inset = min(bottom - foot, top - bottom - size) / max(1, top - foot)
        text = text[:-1] + "-" if text[-1] in _HYPHENS else text
        lines.append(_Line(text, bottom, size, boxes[-1][2] - boxes[0][0], inset))
    return lines


def _without_heads(pages: list[list[_Line]]) -> list[list[_Line]]:
    """A head or a foot stands apart, and is a page number, is small, or comes back."""
    size = median(line.size for page in pages for line in page)
    pitch = _usual_pitch(pages)

    def outermost(page: list[_Line]) -> Iterator[_Line]:
        for sign in (1, -1):
            ranked = sorted(page, key=lambda line: sign * line.bottom)[:5]
            gaps = [abs(a.bottom - b.bottom) > 1.3 * pitch for a, b in pairwise(ranked)]
            if True in gaps and (apart := ranked[: gaps.index(True) + 1])[-1].inset < _MARGIN:
                yield from apart
            elif ranked and ranked[0].text.isdigit():
                yield ranked[0]

    def key(line: _Line) -> tuple[str, int]:
        return re.sub(r"[\d\W]+", "", line.text), round(line.bottom / 8)

    edges = [set(outermost(page)) for page in pages]
    repeats = Counter(own for lines in edges for own in {*map(key, lines)})

    def is_head(line: _Line) -> bool:
        is_small = line.inset < _EDGE and line.size < 0.9 * size
        is_number = bool(_PAGE_NUMBER.fullmatch(line.text.lower()))
        return is_small or is_number or repeats[key(line)] >= (2 if len(pages) < 8 else 3)

    return [
        [line for line in page if not (line in own and is_head(line))]
        for page, own in zip(pages, edges, strict=True)
    ]


def _usual_pitch(pages: list[list[_Line]]) -> float:
    """How far apart the lines of a paragraph are. A short text may have no two of those."""
    pairs = [
        (a, b) for page in pages for a, b in pairwise(page) if a.bottom - b.bottom > a.size / 2
    ]
    wrapped = [a.bottom - b.bottom for a, b in pairs if b.text[0].islower()]
    return median(wrapped or [1.3 * a.size for a, _ in pairs] or [0])


def read_pdf(source: Source, options: ReadOptions) -> Iterator[Record]:
    pages, size = [], 0
    try:
        with _not_thread_safe, pypdfium2.PdfDocument(read_bytes(source.file)) as pdf:
            if len(pdf) > MAX_PAGES:
                raise UnreadableFileError(f"is over the limit of {MAX_PAGES:,} pages")
            for page in pdf:
                pages.append(_lines_of(page))
                page.close()
                if (size := size + sum(len(line.text) for line in pages[-1])) > MAX_DOCUMENT_SIZE:
                    break
            fields = {name.lower(): pdf.get_metadata_value(name) for name in ("Title", "Author")}
    except pypdfium2.PdfiumError as error:
        raise UnreadableFileError(f"can't be read as a PDF: {error}") from error
    if not size:
        raise UnreadableFileError("has no text layer, only pictures of text; run OCR on it first")
    if 3 * (empty := pages.count([])) > len(pages):
        reason = f"{empty} of its {len(pages)} pages have no text layer, and may need OCR"
        yield BadRecord(source.name, 0, reason, is_warning=True)
    pitch, text = _usual_pitch(pages), RunningText()
    lines = [line for page in _without_heads(pages) for line in page]
    width = median([line.width for line in lines] or [0])
    for last, line in zip(lines[:1] + lines, lines, strict=False):
        is_apart = last.bottom - line.bottom > 1.3 * max(pitch, last.size)
        is_resized = abs(last.size - line.size) > 0.15 * line.size
        is_ended = last.width < 0.6 * width and line.text[0].isupper()
        runs_on = line.text[0].islower()
        text.gap(PARAGRAPH if (is_apart or is_resized or is_ended) and not runs_on else LINE)
        text.add(line.text)
    yield described(source, options, text.take(), fields)
