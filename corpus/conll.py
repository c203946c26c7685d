"""The CoNLL family of formats: a word a line, and a blank line between sentences."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import regex

from setphrase.corpus.errors import UnreadableFileError

MAX_SENTENCE_LINES = 1_000_000
_ID = regex.compile(r"[0-9]+(?:[-.][0-9]+)?")
_MISC_COLUMN = 9


@dataclass
class ConllSentence:
    line: int
    comments: list[str] = field(default_factory=list)
    # Every line that isn't a comment, split at tabs; multiword ranges and empty nodes included.
    rows: list[list[str]] = field(default_factory=list)

    @property
    def words(self) -> list[list[str]]:
        return [row for row in self.rows if row[0].isdigit()]

    def comment(self, key: str) -> str | None:
        """The value of `# key = value`; empty for a bare `# key`."""
        for comment in self.comments:
            name, _, value = comment[1:].partition("=")
            if name.strip() == key:
                return value.strip()
        return None

    def first_bad_line(self) -> int | None:
        for number, row in enumerate(self.rows, self.line + len(self.comments)):
            if len(row) < 2 or not row[1].strip() or not _ID.fullmatch(row[0]):
                return number
        return None

    def text_and_starts(self) -> tuple[str, list[int]]:
        """The sentence's text and where each word starts in it.

        That is its `# text` where the words spell it, and otherwise the words themselves.
        """
        words = self.words
        text = self.comment("text") or ""
        starts = _align([row[1] for row in words], text)
        if starts is not None:
            return text, starts
        text, starts = "", []
        for row in words:
            starts.append(len(text))
            is_tight = len(row) > _MISC_COLUMN and "SpaceAfter=No" in row[_MISC_COLUMN]
            text += row[1] if is_tight or row is words[-1] else row[1] + " "
        return text, starts

    def __str__(self) -> str:
        return "\n".join([*self.comments, *map("\t".join, self.rows)]) + "\n\n"


def _align(forms: list[str], text: str) -> list[int] | None:
    starts, end = [], 0
    for form in forms:
        start = text.find(form, end)
        if start < 0 or text[end:start].strip():
            return None
        starts.append(start)
        end = start + len(form)
    return starts


def parse_conll(lines: Iterable[str]) -> Iterator[ConllSentence]:
    sentence = ConllSentence(1)
    for number, line in enumerate(lines, 1):
        line = line.rstrip("\r\n")
        if not line.strip():
            if sentence.rows:
                yield sentence
                sentence = ConllSentence(number + 1)
            else:
                sentence.line += 1
        elif number - sentence.line >= MAX_SENTENCE_LINES:
            raise UnreadableFileError(
                f"has a sentence over the limit of {MAX_SENTENCE_LINES:,} lines at line "
                f"{sentence.line}; a blank line must end each"
            )
        elif line.startswith("#"):
            sentence.comments.append(line)
        else:
            sentence.rows.append(line.split("\t"))
    if sentence.rows:
        yield sentence
