"""Spellings that mean the same: entities, Unicode forms, apostrophes and case."""

import html
import html.entities
import unicodedata
from collections.abc import Sequence

import regex

_APOSTROPHES = "’‘ʼ′´`＇"
_HYPHENS = "‐‑"
_LOOKALIKES = regex.compile(f"([{_APOSTROPHES}])|[{_HYPHENS}]")
# Soft hyphens, direction marks and the like. The joiners U+200C and U+200D carry meaning.
_INVISIBLE = regex.compile("[\u00ad\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_ENTITY_OR_GRAPHEME = regex.compile(r"&(?:[A-Za-z][A-Za-z0-9]{1,31}|#[xX]?[0-9A-Fa-f]{1,7});|\X")
_NOT_PLAIN = regex.compile(f"[^\\x00-\\x7f{_APOSTROPHES}{_HYPHENS}“”–—]|&[#A-Za-z]")
_TIGHT = regex.compile(r" (?=(?:-|%|n't|'(?:s|m|d|ll|re|ve))(?: |$))|(?<= -|(?:^| )[$£]) ")


def unify_lookalikes(text: str) -> str:
    """Straight apostrophes and plain hyphens, a character for a character."""
    return _LOOKALIKES.sub(lambda match: "'" if match[1] else "-", text)


def _unescaped(unit: str) -> str:
    # html.unescape would also read "&notes;" as "¬es;".
    is_entity = unit[:2] == "&#" or (unit[0] == "&" and unit[1:] in html.entities.html5)
    return html.unescape(unit) if is_entity else unit


def cleaned(chunk: str) -> tuple[str, list[int]] | None:
    """The chunk with entities resolved, in NFKC, and where each character of that came from.

    None if cleaning would move no character. The offsets end with the chunk's length.
    """
    if not _NOT_PLAIN.search(chunk) or (
        "&" not in chunk
        and unicodedata.is_normalized("NFKC", chunk)
        and not _INVISIBLE.search(chunk)
    ):
        return None
    text: list[str] = []
    origins: list[int] = []
    for match in _ENTITY_OR_GRAPHEME.finditer(chunk):
        unit = _INVISIBLE.sub("", unify_lookalikes(_unescaped(match[0])))
        if unit not in "™℠" and unicodedata.category(unit[0]) != "No":
            # Compatibility forms would glue "TM" to a name and a footnote's digit to a word.
            unit = unicodedata.normalize("NFKC", unit)
        text.append(unit)
        if len(unit) == len(match[0]):
            origins += range(*match.span())
        else:
            origins += [match.start()] * len(unit)
    return "".join(text), [*origins, len(chunk)]


def clean_form(form: str) -> str:
    """A token that came ready-made, spelled as the tokeniser would spell it."""
    result = cleaned(form)
    return "_".join(unify_lookalikes(result[0] if result else form).split()) or "_"


def fold(forms: Sequence[str]) -> list[str]:
    """Cleaned forms as they are counted: in lower case, and an initial without its full stop."""
    if not forms:
        return []
    lowered = "\n".join(forms).replace("İ", "I").lower().split("\n")
    return [word[0] if len(word) == 2 and word[1] == "." != word[0] else word for word in lowered]


def spell_out(words: str) -> str:
    """Space-separated tokens as people write them: "do n't" is "don't"."""
    return _TIGHT.sub("", words)
