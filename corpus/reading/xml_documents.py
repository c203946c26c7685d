"""TEI and other XML, and markup that only looks like XML."""

from collections.abc import Iterator
from typing import Any

from setphrase.corpus.documents import BadRecord, Record
from setphrase.corpus.reading.decoding import open_bytes, open_text, read_head
from setphrase.corpus.reading.lines import lines_of
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.running_text import Draft, numbered
from setphrase.corpus.reading.sniffing import text_of
from setphrase.corpus.reading.sources import Source
from setphrase.corpus.reading.xml_events import (
    BLOCK,
    LooseParser,
    MalformedError,
    Nesting,
    XmlParser,
)
from setphrase.corpus.reading.xml_structure import Structure


def read_xml(source: Source, options: ReadOptions) -> Iterator[Record]:
    """A first pass finds whether it is well-formed, so that no document is given twice."""
    sample = text_of(read_head(source.file, BLOCK))
    structure = Structure(options.text_field, sample)

    def opened() -> Any:
        own = options.encoding
        return open_text(source.file, own) if own else open_bytes(source.file)

    try:
        with opened() as stream:
            (checker := XmlParser(Nesting())).parse(stream)
    except MalformedError as error:
        if error.is_too_large or "<!ENTITY" in sample:
            raise
        if sample.startswith("<?xml") and not error.has_several_roots:
            yield BadRecord(source.name, 0, f"{error}; read as far as can be", is_warning=True)
        yield from numbered(source, options, _loosely(source, options, structure))
        return
    for name, line in list(checker.unread.items())[:1]:
        reason = f"the text of &{name}; and any like it is in another file, and is left out"
        yield BadRecord(source.name, line, reason, is_warning=True)

    def drafts() -> Iterator[Draft]:
        with opened() as stream:
            for _ in XmlParser(structure).feed(stream):
                yield from structure.drafts()
        yield from structure.drafts(is_last=True)

    yield from numbered(source, options, drafts())


def _loosely(source: Source, options: ReadOptions, structure: Structure) -> Iterator[Draft]:
    parser, lines, size = LooseParser(structure), [], 0
    for line in lines_of(source, options):
        lines.append(line)
        size += len(line)
        if size > BLOCK and line.rstrip().endswith(">"):
            parser.parse("".join(lines))
            lines, size = [], 0
            yield from structure.drafts()
    parser.parse("".join(lines))
    parser.close()
    yield from structure.drafts(is_last=True)
