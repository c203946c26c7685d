"""Spellings that mean the same: entities, Unicode forms, apostrophes and case."""

import html
import html.entities
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import regex

# In a phrase, these stand for any one word, any word that begins with a digit, any punctuation, and
# the words between a phrase's parts. No folded word is spelled like them.
SLOT, ANY_NUMBER, ANY_PUNCTUATION, GAP = "*", "NUM", ",", "…"
# Tokens that are written as part of the one before.
CLITICS = ("n't", "'s", "'m", "'d", "'ll", "'re", "'ve")

_APOSTROPHES = "’‘ʼ′´`＇"
_HYPHENS = "‐‑"
_LOOKALIKES = dict.fromkeys(_APOSTROPHES, "'") | dict.fromkeys(_HYPHENS, "-")
# Soft hyphens, direction marks and the like. The joiners U+200C and U+200D carry meaning.
_INVISIBLE = re.compile("[\u00ad\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
# An entity, a run of letters and digits that needs no cleaning, or a grapheme.
_UNIT = regex.compile(
    r"&(?:[A-Za-z][A-Za-z0-9]{1,31}|#[xX]?[0-9A-Fa-f]{1,7});|([A-Za-z0-9]+(?!\p{M}))|\X"
)
_NOT_PLAIN = re.compile(f"[^\\x00-\\x7f{_APOSTROPHES}{_HYPHENS}“”–—]|&[#A-Za-z]")
_TIGHT = regex.compile(
    rf" (?=(?:[-%,]|{'|'.join(CLITICS)})(?: |$))|(?<= -|(?:^| )[$£]) "
    r"|(?<=\b(?:gon|wan)) (?=na\b)|(?<=\bgot) (?=ta\b)"
)


def encodable(text: str) -> str:
    """Undecodable bytes in an argument arrive as lone surrogates, which no output can hold."""
    return text.encode(errors="replace").decode()


def unify_lookalikes(text: str) -> str:
    """Straight apostrophes and plain hyphens, a character for a character."""
    for lookalike, plain in _LOOKALIKES.items():
        text = text.replace(lookalike, plain)
    return text


def _unescaped(unit: str) -> str:
    # html.unescape would also read "&notes;" as "¬es;".
    is_entity = unit[:2] == "&#" or (unit[0] == "&" and unit[1:] in html.entities.html5)
    return html.unescape(unit) if is_entity else unit


@lru_cache(maxsize=4096)
def _cleaned_unit(unit: str) -> str:
    unit = _INVISIBLE.sub("", unify_lookalikes(_unescaped(unit)))
    # Compatibility forms would glue "TM" to a name and a footnote's digit to a word.
    return unit if unit in "™℠²³¹" else unicodedata.normalize("NFKC", unit)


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
    for match in _UNIT.finditer(chunk, concurrent=False):
        unit = match[1] or _cleaned_unit(match[0])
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
