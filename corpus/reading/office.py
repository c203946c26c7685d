"""Word processors' files: Word, ODT and RTF."""

import re
from collections.abc import Iterator
from zipfile import ZipFile

from setphrase.corpus.documents import Record
from setphrase.corpus.reading.archives import open_package
from setphrase.corpus.reading.decoding import read_bytes
from setphrase.corpus.reading.flow import Flow, Vocabulary
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.running_text import PARAGRAPH, RunningText, described
from setphrase.corpus.reading.sources import Source
from setphrase.corpus.reading.xml_events import Nesting, XmlParser

_WORD = Vocabulary(
    blocks="p",
    skipped="del moveFrom Fallback rt pPr oMath",
    lines="br cr",
    spaces="tab ptab",
    hyphens="noBreakHyphen",
    notes="txbxContent",
    runs="t",
)
_ODT = Vocabulary(
    blocks="p h",
    skipped="annotation note-citation tracked-changes desc title ruby-text binary-data forms",
    lines="line-break",
    spaces="s tab",
    notes="note text-box",
)
_WORD_PARTS = r"word/(document|footnotes|endnotes)\d*\.xml"
_PROPERTIES = {"title": "title", "creator": "author", "subject": "subject", "language": "language"}


class _Elements(Nesting):
    """The attributes of each element with one of these names, and under "" its text."""

    def __init__(self, *names: str) -> None:
        self._names, self._is_open = names, False
        self.found: list[tuple[str, dict[str, str]]] = []

    def start(self, name: str, attributes: dict[str, str]) -> None:
        super().start(name, attributes)
        self._is_open = (name := name.rpartition(":")[2]) in self._names
        if self._is_open:
            self.found.append((name, attributes | {"": ""}))

    def end(self, name: str) -> None:
        super().end(name)
        self._is_open = False

    def data(self, text: str) -> None:
        if self._is_open:
            self.found[-1][1][""] += text


def _parse(package: ZipFile, part: str, handler: Flow | Nesting) -> None:
    with package.open(part) as stream:
        XmlParser(handler).parse(stream)


def elements_of(package: ZipFile, part: str, name: str) -> list[dict[str, str]]:
    _parse(package, part, elements := _Elements(name))
    return [attributes for _, attributes in elements.found]


def properties(package: ZipFile, part: str) -> dict[str, str]:
    """Those of Dublin Core."""
    elements = _Elements(*_PROPERTIES)
    if part in package.namelist():
        _parse(package, part, elements)
    return {_PROPERTIES[name]: own[""] for name, own in reversed(elements.found)}


def _read(
    source: Source, options: ReadOptions, vocabulary: Vocabulary, parts: str, described_in: str
) -> Iterator[Record]:
    flow = Flow(vocabulary)
    with open_package(source) as package:
        names = sorted(name for name in package.namelist() if re.fullmatch(parts, name))
        for part in names or [parts]:
            _parse(package, part, flow)
            flow.close()
        yield described(source, options, flow.text.take(), properties(package, described_in))


def read_docx(source: Source, options: ReadOptions) -> Iterator[Record]:
    return _read(source, options, _WORD, _WORD_PARTS, "docProps/core.xml")


def read_odt(source: Source, options: ReadOptions) -> Iterator[Record]:
    return _read(source, options, _ODT, "content.xml", "meta.xml")


def read_rtf(source: Source, options: ReadOptions) -> Iterator[Record]:
    from striprtf.striprtf import rtf_to_text

    # A table's cell ends a sentence too.
    markup = re.sub(r"\\cell\b", r"\\par", read_bytes(source.file).decode("latin-1"))
    plain = rtf_to_text(markup, options.encoding or "cp1252", "replace")  # type: ignore[no-untyped-call]
    text = RunningText()
    # It gives an emoji as the two halves that RTF writes.
    for paragraph in (
        plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace").split("\n")
    ):
        text.add(paragraph)
        text.gap(PARAGRAPH)
    yield described(source, options, text.take(), {})
