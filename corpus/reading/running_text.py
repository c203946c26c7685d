"""Puts a document's text together from runs of text, tokens and breaks."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice

from setphrase.core.errors import UnreadableFileError
from setphrase.corpus.documents import MAX_DOCUMENT_SIZE, Document
from setphrase.corpus.reading.decoding import UNDECODED_REASON, has_undecoded_bytes
from setphrase.corpus.reading.fields import with_fields
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source
from setphrase.corpus.reading.tag_sets import UNIVERSAL_TAGS
from setphrase.corpus.standoff import packed
from setphrase.corpus.tokens.spelling import CLITICS

# What may stand between two runs. The larger wins.
NOTHING, SPACE, LINE, PARAGRAPH = range(4)
_GAPS = ("", " ", "\n", "\n\n")
_PIECES = 2**14
# Runs of spaces are bounded where a failed match would scan them again.
_SPACES = re.compile(r"[^\S\n]{2,}|[\t\r\f\v]")
_LINE_ENDS = re.compile(r" ?\n\s*")
_SPELLINGS = {
    **{"``": "“", "''": "”", "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]"},
    **{"-LCB-": "{", "-RCB-": "}"},
}
_CLITICS = {form for c in CLITICS for form in (c, c.upper(), c.replace("'", "’"))}
_CLOSING, _OPENING = {*".,;:!?)]}%”", *_CLITICS}, {*"([{“$£¿¡"}


# A document's text and tags, and its fields.
Draft = tuple[tuple[str, str | None], dict[str, str]]


def _gap_of(spaces: str, most: int) -> int:
    return min(most, SPACE + spaces.count("\n")) if spaces else NOTHING


class RunningText:
    def __init__(self) -> None:
        self._clear()

    def _clear(self) -> None:
        self._pieces: list[str] = []
        self._cells: list[str] = []
        # Those before these are joined in blocks, which takes far less memory.
        self._joined_pieces = self._joined_cells = 0
        self._gap = self.size = self._cell_start = 0
        self._token, self._tags = "", ("_", "_", "_")
        self._is_glued = self._is_tagged = self.has_sentences = False

    def gap(self, size: int) -> None:
        if size > self._gap:
            self._gap = size

    def end_line(self) -> None:
        """A second in a row ends the paragraph."""
        self.gap(PARAGRAPH if self._gap >= LINE else LINE)

    def glue(self) -> None:
        """No space comes before what is next."""
        self._is_glued = True

    def add(self, text: str, most: int = LINE) -> None:
        """Text as it is written. Its line ends part it by no more than `most`."""
        if not (core := text.strip()):
            self.gap(SPACE if text else NOTHING)
            return
        if text[0] != core[0]:
            self.gap(_gap_of(text[: len(text) - len(text.lstrip())], most))
        after = _gap_of(text[len(text.rstrip()) :], most)
        if "  " in core or not core.isprintable():
            core = _LINE_ENDS.sub(lambda m: _GAPS[_gap_of(m[0], most)], _SPACES.sub(" ", core))
        self._append(core, ("_", "_", "_") if self._token else None)
        self._token, self._gap = "", after

    def token(self, form: str, tag: str = "_", lemma: str = "_", pos: str = "_") -> None:
        """Spaced as it would be written."""
        form, last = _SPELLINGS.get(form, form), self._token
        if self._gap < PARAGRAPH:
            if form in _CLOSING:
                is_tight = not (form == "." and last.endswith("."))
            elif last:
                # Some corpora end a token after each hyphen.
                is_tight = last in _OPENING or (
                    last[-1] == "-" and last[-2:-1].isalnum() and form not in ("and", "or")
                )
            else:
                is_tight = not self._gap
            self._gap = NOTHING if is_tight or tag == "HYPH" else self._gap or SPACE
        self._append(form, (lemma, tag if tag in UNIVERSAL_TAGS else pos, tag))
        self._token, self._gap, self._is_glued = form, NOTHING, tag == "HYPH"
        self._is_tagged = True

    def _append(self, text: str, tags: tuple[str, str, str] | None) -> None:
        if self.size and self._gap > (LINE if self._is_glued else NOTHING):
            self._pieces.append(gap := _GAPS[self._gap])
            self.size += len(gap)
        if tags:
            self._cells += (str(self.size - self._cell_start), *self._tags)
            self._cell_start, self._tags = self.size, tags
        self._pieces.append(text)
        self.size, self._is_glued = self.size + len(text), False
        if self.size > MAX_DOCUMENT_SIZE:
            raise UnreadableFileError(
                f"has a document over the limit of {MAX_DOCUMENT_SIZE:,} characters"
            )
        if len(self._pieces) > self._joined_pieces + _PIECES:
            self._joined_pieces = _join_end(self._pieces, self._joined_pieces, "")
            self._joined_cells = _join_end(self._cells, self._joined_cells, "\t")

    def take(self) -> tuple[str, str | None]:
        """The text and its tags, if it has any. The next document begins."""
        text, tags = "".join(self._pieces), None
        if self._is_tagged:
            self._cells += (str(self.size - self._cell_start), *self._tags)
            tags = packed(self._cells, has_sentences=self.has_sentences)
        self._clear()
        return text, tags


def _join_end(items: list[str], done: int, separator: str) -> int:
    if len(items) > done:
        items[done:] = [separator.join(items[done:])]
    return len(items)


def described(
    source: Source,
    options: ReadOptions,
    content: tuple[str, str | None],
    fields: Mapping[str, str],
    number: int | None = None,
) -> Document:
    """A file's document. number: which of them it is, if the file has several."""
    if any(map(has_undecoded_bytes, (content[0], content[1] or "", *fields, *fields.values()))):
        raise UnreadableFileError(UNDECODED_REASON)
    name = f"{source.name}:{number}" if number else source.name
    return with_fields(Document(name, content[0], None, source.group, content[1]), fields, options)


def numbered(source: Source, options: ReadOptions, drafts: Iterable[Draft]) -> Iterator[Document]:
    drafts = iter(drafts)
    first = list(islice(drafts, 2))
    for number, draft in enumerate(chain(first, drafts), 1):
        yield described(source, options, *draft, number if first[1:] else None)
