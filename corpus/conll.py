"""The CoNLL family of formats: a word a line, and a blank line between sentences."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

import regex

from setphrase.core.errors import UnreadableFileError

MAX_SENTENCE_LINES = 1_000_000
_ID = regex.compile(r"[0-9]+(?:[-.][0-9]+)?")
COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
MWE_COLUMN = "PARSEME:MWE"
_MISC = COLUMNS.index("MISC")
Row = list[str]


@dataclass
class ConllSentence:
    line: int
    comments: list[str] = field(default_factory=list)
    # Every line that isn't a comment, split at tabs; multiword ranges and empty nodes included.
    rows: list[Row] = field(default_factory=list)

    @property
    def words(self) -> list[Row]:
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

    def tokens(self, *, as_written: bool = True) -> list[tuple[Row, list[Row]]]:
        """Each token's row, with its words' rows.

        The words of a multiword token are tokens if they spell it, as "do" and "n't" do. French
        "à" and "le" don't spell "au", which is then one token, unless `as_written` is false.
        """
        tokens, rows = [], iter(row for row in self.rows if "." not in row[0])
        for row in rows:
            first, _, last = row[0].partition("-")
            size = int(last) - int(first) + 1 if last and len(row[0]) < 16 else 0
            words = [w for w in islice(rows, max(0, size)) if w[0].isdigit()] if last else [row]
            if as_written and words and "".join(word[1] for word in words) != row[1]:
                tokens.append((row, words))
            else:
                tokens += [(word, [word]) for word in words]
        return tokens

    def layout(self, *, as_written: bool = True) -> tuple[str, list[str], list[int]]:
        """The sentence's text, its tokens, and where each starts.

        The text is its `# text` where the tokens spell that, and otherwise the tokens themselves.
        """
        rows = [row for row, _ in self.tokens(as_written=as_written)]
        text, forms = self.comment("text") or "", [row[1] for row in rows]
        starts = _align(forms, text)
        if starts is not None:
            return text, forms, starts
        text, starts = "", []
        for row in rows:
            starts.append(len(text))
            is_tight = len(row) > _MISC and "SpaceAfter=No" in row[_MISC]
            text += row[1] if is_tight or row is rows[-1] else row[1] + " "
        return text, forms, starts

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


def in_standard_columns(sentences: Iterable[ConllSentence]) -> Iterator[ConllSentence]:
    """CoNLL-U Plus names its columns in `# global.columns`. These have CoNLL-U's, or cupt's."""
    names: list[str] = []
    for sentence in sentences:
        if declared := sentence.comment("global.columns"):
            names = declared.upper().split()
            sentence.line += 1
            sentence.comments = [c for c in sentence.comments if "global.columns" not in c]
        wanted = [*COLUMNS, MWE_COLUMN] if MWE_COLUMN in names else [*COLUMNS]
        # Columns after the usual ten are kept for CoNLL-U-Lex, whose names vary.
        if names and names[: None if MWE_COLUMN in names else len(COLUMNS)] != wanted:
            for number, row in enumerate(sentence.rows, 1):
                cells = {"ID": str(number), "FORM": ""} | dict(zip(names, row, strict=False))
                row[:] = [cells.get(name, "_") for name in wanted]
        yield sentence
