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
SOFT_HYPHEN = "\u00ad"
# With the zero-width space, direction marks, Arabic's tatweel and the like.
INVISIBLE = SOFT_HYPHEN + (
    "\u200b\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff\u0640"
)
# The joiners U+200C and U+200D carry meaning, except after Latin, Greek and Cyrillic letters.
_INVISIBLE = re.compile(rf"[{INVISIBLE}]|(?<=[A-Za-z\xc0-\u052f])[\u200c\u200d]+")
# An entity, a run of letters and digits that needs no cleaning, or a grapheme.
_UNIT = regex.compile(
    r"&(?:[A-Za-z][A-Za-z0-9]{1,31}|#[xX]?[0-9A-Fa-f]{1,7});|([A-Za-z0-9]+(?![\p{M}\u200c\u200d]))|\X"
)
_NOT_PLAIN = re.compile(f"[^\\x00-\\x7f{_APOSTROPHES}{_HYPHENS}“”–—]|&[#A-Za-z]")
_INITIAL_STOP = re.compile(r"\.\n(?<=\n[^.\n]\.\n)")
_TIGHT = regex.compile(
    rf" (?=(?:[-%,]|{'|'.join(CLITICS)})(?: |$))|(?<= -|(?:^| )[$£]) "
    r"|(?<=\b(?:gon|wan)) (?=na\b)|(?<=\bgot) (?=ta\b)"
    # Other languages' elisions and enclitics: "l' heure", "dit -il".
    r"|(?<=\pL')(?<!in'|o') (?=[aeiouyhàâèéêîôœ])| (?=-\pL)"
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
    unit = unit if unit in "™℠²³¹" else unicodedata.normalize("NFKC", unit)
    # They also take apart a Thai vowel, which no dictionary spells so.
    return re.sub(r"\s", " ", unit).replace("\u0e4d\u0e32", "\u0e33")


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


def fold(forms: Sequence[str], language: str = "en") -> list[str]:
    """Cleaned forms as they are counted: in lower case, and an initial without its full stop."""
    if not forms:
        return []
    return _INITIAL_STOP.sub("\n", lower("\n".join(["", *forms, ""]), language))[1:-1].split("\n")


def lower(text: str, language: str) -> str:
    """Turkish and Azerbaijani have a dotted and a dotless I in each case."""
    return (text.replace("I", "ı") if language in ("tr", "az") else text).replace("İ", "i").lower()


def spell_out(words: str) -> str:
    """Space-separated tokens as people write them: "do n't" is "don't"."""
    return _TIGHT.sub("", words)
