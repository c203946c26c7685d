"""Speech: CHAT transcripts, and subtitles in SRT or WebVTT."""

import re
from collections.abc import Iterator

from setphrase.corpus.documents import Record
from setphrase.corpus.reading.decoding import read_text
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.running_text import LINE, PARAGRAPH, Draft, RunningText, numbered
from setphrase.corpus.reading.sources import Source
from setphrase.corpus.reading.xml_events import unescaped

# In order: what was not said, then how what was said is spelled.
_CHAT_CODES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\x15[^\x15]*+\x15|\[[^][]*+\]|\([\d:.]++\)|(?<!\S)\d++_\d++(?!\S)", " "),
        (r"[<>]", " "),
        (r"(?<!\S)(?:&\S*+|0[^\s\d.,]*+(?!\S)|(?:xxx|yyy|www)(?!\w))", " "),
        (r"(?<!\S)\+[^\w\s]*?([.?!]?)(?!\S)", r"\1"),
        (r"@[\w:$&+]++|[()^↑↓⌈⌉⌊⌋°ˈˌ]|(?<=[^\W\d]):++", ""),
        (r"(?<=\w)[+_](?=\w)", " "),
        (r"[‡„]", ","),
        (r"(?<=\S) {1,99}(?=[.,?!])", ""),
    )
]
_ID_FIELDS = (
    "language",
    "corpus",
    "",
    "age",
    "sex",
    "participant_group",
    "ses",
    "role",
    "education",
)
_UNTELLING_HEADERS = ("pid", "participants", "options", "window", "font", "comment", "id")
_TIMING = re.compile(r"\s*[\d:.,]{5,14}\s*-->")
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,99})? ([^<>]{1,99})>")
_STYLING = re.compile(r"<rt>[^<]*+|</?[a-zA-Z\d][^<>]*+>|\{\\[^{}]*+\}")


def _content(source: Source, options: ReadOptions) -> str:
    return re.sub(r"\r\n?", "\n", read_text(source.file, options.encoding))


def _turns(parts: Iterator[tuple[dict[str, str], str, int]]) -> Iterator[Draft]:
    """Each part is its fields, its text, and the gap before it. A new speaker begins a document."""
    text = RunningText()
    last: dict[str, str] = {}
    for fields, words, gap in parts:
        if fields != last and text.size:
            yield text.take(), last
        text.gap(gap)
        text.add(words)
        last = fields
    if text.size:
        yield text.take(), last


def read_chat(source: Source, options: ReadOptions) -> Iterator[Record]:
    def utterances() -> Iterator[tuple[dict[str, str], str, int]]:
        header: dict[str, str] = {}
        people: dict[str, dict[str, str]] = {}
        for line in re.sub(r"\n[\t ]", " ", _content(source, options)).split("\n"):
            name, _, value = map(str.strip, line[1:].partition(":"))
            if line.startswith("@ID:") and len(cells := value.split("|")) > 2:
                people[cells[2]] = {k: v for k, v in zip(_ID_FIELDS, cells, strict=False) if k}
            elif line.startswith("@") and value and name.lower() not in _UNTELLING_HEADERS:
                header[name.lower()] = value
            elif line.startswith("*"):
                for pattern, replacement in _CHAT_CODES:
                    value = pattern.sub(replacement, value)
                yield header | {"speaker": name} | people.get(name, {}), value, PARAGRAPH

    return numbered(source, options, _turns(utterances()))


def read_subtitles(source: Source, options: ReadOptions) -> Iterator[Record]:
    """A cue's end is only a line's end."""

    def cue_lines() -> Iterator[tuple[dict[str, str], str, int]]:
        lines, in_cue, last = content.split("\n"), False, ""
        fields: dict[str, str] = {}
        for line, following in zip(lines, [*lines[1:], ""], strict=True):
            if _TIMING.match(line):
                in_cue = True
            elif not line or (_TIMING.match(following) and line.strip().isdigit()):
                in_cue = False
            elif in_cue:
                fields = {"speaker": voice[1]} if (voice := _VOICE.search(line)) else fields
                words = unescaped(_STYLING.sub("", line)).strip()
                if words and not (rolls and words == last):
                    is_reply = words.startswith("-") and not words.startswith("--")
                    yield (
                        fields,
                        words.removeprefix("-" * is_reply),
                        PARAGRAPH if is_reply else LINE,
                    )
                    last = words

    content = _content(source, options)
    # Automatic captions show each line again as the next one comes.
    rolls = "><c>" in content
    return numbered(source, options, _turns(cue_lines()))
