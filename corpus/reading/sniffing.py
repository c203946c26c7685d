"""Tells a file's format by its beginning, where its name doesn't."""

import json
import re
from collections import Counter
from typing import NamedTuple

from setphrase.core.errors import UnreadableFileError
from setphrase.corpus.reading.tag_sets import are_tags

HEAD_SIZE = 2**16
_WINDOW = 3000
_SIGNATURES = {b"%PDF-": "pdf", b"{\\rtf": "rtf", b"PK\x03\x04": "zip", b"PAR1\x15": "parquet"}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
TAG = re.compile(r"""<(/?)([^\W\d][\w:.-]{0,99}+)((?:\s(?:=\s*"[^"\n]{0,999}"|[^<>])*+)?)/?>""")
_OPENINGS = re.compile(
    r"""(?P<html>(?i:(?:<\?xml[^>]*>\s*)?(?:<!--(?s:.*?)-->\s*)?<(?:!doctype\s+html|html)[\s>]))
    |(?P<xml><\?xml\s)
    |(?P<subtitles>WEBVTT|(?:\d+\s+)?[\d:]{5,9}[,.]\d+\ *-->)
    |(?P<chat>@(?:UTF8|Begin)\s)
    |(?P<jsonl>(?:\[\s*)?\{\s*"[^"\n]*"\s*:)
    |(?P<conllu>(?:\#.*\n)*+1(?:-\d)?(?:\t[^\t\n]+){7,}\r?\n\d)
    |(?P<LaTeX>(?:%.*\s+)*+\\(?:documentclass|begin\{|(?:sub)*section\*?\{|chapter\*?\{))
    |(?P<Praat>File\ type\ =\ "ooTextFile)
    |(?P<SubStation>\[Script\ Info\])
    |(?P<PostScript>%!PS)
    |(?P<MIME>(?i:From:\ <Saved\ by|MIME-Version:.*\s+Content-Type:\ multipart))""",
    re.VERBOSE,
)
_UNREAD = ("LaTeX", "Praat", "SubStation", "PostScript", "MIME")
_HTML_NAMES = "a|b|i|u|p|em|strong|span|div|font|li|ul|ol|h[1-6]|td|tr|table|blockquote|body"
_HTML = re.compile(rf"</(?:{_HTML_NAMES})>|<br ?/?>", re.IGNORECASE)
_NODE = re.compile(r"\([^\s()]{1,40}\s++\([^\s()]{1,40}\s")
# Every other format has one of these.
_NOT_IN_PROSE = b"\0\t<>_/|\\[{@%=#" + bytes(range(128, 256))
_SEPARATORS = "_/|"
# What marks chunks and turns among tagged words.
UNTAGGED = re.compile(r"[\[\]]|={9,}|[A-Za-z][\w.]*:")


class Tagging(NamedTuple):
    """How a token such as `went_VBD` or `went/VBD/go` is laid out."""

    separator: str
    parts: int
    tag: int


class Columns(NamedTuple):
    """Of a vertical file. `separator` is None for spaces."""

    separator: str | None
    word: int = 0
    tags: tuple[int, ...] = ()
    lemma: int | None = None


def text_of(head: bytes) -> str:
    """Near enough to judge by, in any encoding."""
    if head.isascii() and 0 not in head:
        return head.decode().lstrip()
    return head.decode(json.detect_encoding(head), "replace").lstrip()


def unread(what: str) -> UnreadableFileError:
    return UnreadableFileError(
        f"looks like {what}, which setphrase doesn't read; save it as text or, to count it with "
        "its markup, pass --input-format text"
    )


def is_plain_prose(content: bytes) -> bool:
    """A quick test that ASCII is nothing that `sniff` or `markup_in` would find."""
    lines = content.count(b"\n")
    is_wrapped = lines < 2 or content.count(b" ") > 4 * lines
    is_wrapped &= content.count(b"(") < 4
    return is_wrapped and len(content.translate(None, _NOT_IN_PROSE)) == len(content)


def sniff(head: bytes) -> str:
    if form := _SIGNATURES.get(head[:5]) or _SIGNATURES.get(head[:4]):
        return form
    if head.startswith(_OLD_OFFICE):
        raise UnreadableFileError(
            "is an old or locked Office file; save it as .docx or .xlsx, without a password"
        )
    if head[257:263] in (b"ustar\0", b"ustar "):
        return "tar"
    text = text_of(head)
    if opening := _OPENINGS.match(text):
        if opening.lastgroup in _UNREAD:
            raise unread(f"a {opening.lastgroup} file")
        if opening.lastgroup != "xml":
            return str(opening.lastgroup)
    for window in windows_of(text):
        if (
            text.startswith(("(", "*x*", "#"))
            and len(_NODE.findall(window)) > len(window.split()) / 20 + 1
        ):
            return "trees"
        if tagging_of(window):
            return "tagged"
        if _is_vertical(window):
            return "vertical"
    if opening or not text.startswith("<"):
        return "xml" if opening else "text"
    tags = TAG.findall(text)
    closed = {name for slash, name, _ in tags if slash}
    if not tags or not (tags[0][1] in closed or len(closed) > 2 or text.startswith("<!")):
        return "text"
    # Prose may begin with a tag that it quotes, but then goes on outside it.
    is_enclosed = (
        len(closed) > 1 or len(tags) > 2 or len(head) >= HEAD_SIZE or text.rstrip()[-1] == ">"
    )
    if not ((TAG.match(text) and is_enclosed) or text.startswith("<!")):
        return "text"
    is_html = closed and "<!DOCTYPE" not in text and all(_HTML.match(f"</{n}>") for n in closed)
    return "html" if is_html else "xml"


def windows_of(text: str) -> list[str]:
    """A licence or a header may come first."""
    return [text[:_WINDOW], text[-_WINDOW:]] if len(text) > _WINDOW else [text]


def tagging_of(text: str) -> Tagging | None:
    spaces = text.count(" ") + 1
    for separator in _SEPARATORS:
        if separator not in text or 3 * text.count(separator) < spaces:
            continue
        chunks = [chunk for chunk in TAG.sub(" ", text).split() if not UNTAGGED.fullmatch(chunk)]
        rows = [row for chunk in chunks if len(row := chunk.split(separator)) > 1 and all(row)]
        if not rows or len(rows) < 0.7 * len(chunks):
            continue
        parts = Counter(map(len, rows)).most_common(1)[0][0]
        rows = [row for row in rows if len(row) == parts]
        # File names and identifiers have no words that come back, and no punctuation.
        for tag in range(1, parts if parts < 4 else 0):
            if are_tags([row[tag] for row in rows]) and _are_words([row[0] for row in rows]):
                return Tagging(separator, parts, tag)
    return None


def _are_words(forms: list[str]) -> bool:
    """Codes, sums and the like begin with a digit, or are few and come back."""
    return 2 * sum(form[:1].isdigit() for form in forms) < len(forms) < 8 * len({*forms})


def _is_vertical(text: str) -> bool:
    lines = text.count("\n")
    if lines < 2 or len(text) > 120 * lines or text.count(" ") > 4 * lines + 20 * text.count("<"):
        return False
    if 2 * text.count("</") > lines and 2 * len(re.findall(r"\S</", text)) > lines:
        return False
    if (columns := columns_of(text)) and columns.tags:
        return True
    # One token a line, and nothing else, is known by its sentences.
    return bool(columns and re.search(r"^</s>\s*$", text, re.MULTILINE))


def columns_of(text: str) -> Columns | None:
    lines = [line for line in map(str.strip, text.split("\n")) if line and not is_structure(line)]
    separator = "\t" if 2 * sum("\t" in line for line in lines) > len(lines) else None
    rows = [line.split(separator) for line in lines]
    width, count = (Counter(map(len, rows)).most_common(1) or [(0, 0)])[0]
    if not rows or count < (0.5 if separator else 0.8) * len(rows):
        return None
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    words = [at for at, own in enumerate(columns) if _are_words(list(own))]
    if not words or 5 * sum(" " in form for form in columns[words[0]]) > count:
        return None if width > 1 else Columns(separator)
    forms, others = [form.lower() for form in columns[words[0]]], range(words[0] + 1, width)
    alike = {
        at: sum(a[:2] == b[:2].lower() for a, b in zip(forms, columns[at], strict=True))
        for at in others
    }
    lemma = max(alike, key=alike.__getitem__, default=None)
    lemma = lemma if lemma and 2 * alike[lemma] > count else None
    tags = tuple(at for at in others if at != lemma and are_tags(columns[at]))
    return Columns(separator, words[0], tags, lemma)


def is_structure(line: str) -> bool:
    return line[:1] == "<" and line[-1] == ">" and (line[1] in "?!" or bool(TAG.fullmatch(line)))


_MARKUP = {
    "HTML or XML tags": ("<", re.compile(rf"{_HTML.pattern}|</[A-Za-z][\w:-]{{0,40}}>", re.I)),
    "backslash codes": (
        "\\",
        re.compile(r"(?m)^\\[a-z]{1,12} .*\n+\\[a-z]|\\(?:emph|textbf|cite)\{"),
    ),
    "forum or wiki codes": ("[", re.compile(r"\[/(?i:quote|url|b|i|img)\]|\[\[[^][|]{1,80}\|")),
}


def markup_in(text: str) -> str | None:
    """What a text has that would be counted as words."""
    for name, (sign, pattern) in _MARKUP.items():
        if sign in text and pattern.search(text):
            return name
    return "part-of-speech tags" if tagging_of(text) else None
