"""Text that comes with tags: `word_TAG`, a token a line, and bracketed trees."""

import re
from collections.abc import Iterator
from itertools import filterfalse

from setphrase.corpus.documents import Record
from setphrase.corpus.reading.decoding import read_head
from setphrase.corpus.reading.lines import lines_of
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.running_text import (
    LINE,
    PARAGRAPH,
    Draft,
    RunningText,
    described,
    numbered,
)
from setphrase.corpus.reading.sniffing import (
    HEAD_SIZE,
    TAG,
    UNTAGGED,
    Columns,
    Tagging,
    columns_of,
    is_structure,
    tagging_of,
    text_of,
    windows_of,
)
from setphrase.corpus.reading.sources import Source
from setphrase.corpus.reading.tag_sets import UNIVERSAL_TAGS
from setphrase.corpus.reading.xml_events import LooseParser, unescaped
from setphrase.corpus.reading.xml_structure import Structure

_LEAF = re.compile(r"\(([^\s()]++) ([^()]++)\)")
# A label, the words after it, and whether their bracket closes.
_WORDS = re.compile(r"(?:\(([^\s()]*+))?([^()]*+)(\)?)")
_TRACE = re.compile(r"\*(?:\w*\*)?(?:-\d+)?")


def _windows(source: Source) -> list[str]:
    return windows_of(text_of(read_head(source.file, HEAD_SIZE)))


def read_tagged(source: Source, options: ReadOptions) -> Iterator[Record]:
    windows, text = _windows(source), RunningText()
    usual = Tagging(max("_/|", key=windows[0].count), 2, 1)
    separator, parts, place = next(filter(None, map(tagging_of, windows)), usual)
    for number, line in enumerate(lines_of(source, options), 1):
        chunks = (TAG.sub(" ", line) if "<" in line else line).split()
        for chunk in chunks:
            cells = chunk.rsplit(separator, parts - 1)
            if len(cells) == parts and cells[0]:
                lemma = cells[3 - place] if parts > 2 else ""
                text.token(cells[0].replace("\\/", "/"), cells[place] or "_", lemma or "_")
            elif not UNTAGGED.fullmatch(chunk):
                text.token(chunk)
        text.gap(LINE if chunks else PARAGRAPH)
        if options.lines and text.size:
            yield described(source, options, text.take(), {}, number)
    if not options.lines:
        yield described(source, options, text.take(), {})


def read_trees(source: Source, options: ReadOptions) -> Iterator[Record]:
    """Of the Penn Treebank's kind. Only their leaves are kept, and not their traces."""
    text, leaves = RunningText(), _LEAF.findall(_windows(source)[-1])
    text.has_sentences = True
    has_lemmas = 3 * sum(len(words.split()) == 2 for _, words in leaves) > 2 * len(leaves)
    for line in lines_of(source, options):
        if line.startswith("("):
            text.gap(PARAGRAPH)
        for tag, content, end in () if line.startswith(("*x*", "#")) else _WORDS.findall(line):
            words = content.replace("\\/", "/").split()
            if tag in ("-NONE-", "CODE", "ID"):
                continue
            lemma = words.pop() if has_lemmas and len(words) == 2 else "_"
            for word in filterfalse(_TRACE.fullmatch, words):
                text.token(word, tag if tag and end and len(words) == 1 else "_", lemma)
    yield described(source, options, text.take(), {})


def read_vertical(source: Source, options: ReadOptions) -> Iterator[Record]:
    layouts = [layout for layout in map(columns_of, _windows(source)) if layout]
    columns = max(layouts, key=lambda layout: len(layout.tags), default=Columns("\t"))
    return numbered(source, options, _vertical(lines_of(source, options), columns))


def _vertical(lines: Iterator[str], columns: Columns) -> Iterator[Draft]:
    parser, text = LooseParser(structure := Structure("text")), structure.text
    for line in map(str.strip, lines):
        if not line or line.startswith("-DOCSTART-"):
            text.gap(PARAGRAPH)
        elif is_structure(line):
            parser.parse(line)
            yield from structure.drafts()
        elif len(cells := line.split(columns.separator)) > columns.word:
            if not (form := unescaped(cells[columns.word].strip())):
                continue
            tags = [cells[at] for at in columns.tags if at < len(cells) and cells[at]]
            lemma = cells[columns.lemma] if columns.lemma and columns.lemma < len(cells) else ""
            pos = next((tag for tag in tags if tag in UNIVERSAL_TAGS), "_")
            # TreeTagger has no lemma for some words.
            text.token(form, tags[0] if tags else "_", lemma.replace("<unknown>", "") or "_", pos)
    parser.close()
    yield from structure.drafts(is_last=True)
