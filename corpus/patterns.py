"""The one syntax of patterns, for queries, lexicons, the phrasicon and sentence frames.

`*` is any one word and `NUM` any number. `[a b]` is optional, and `(a|b c)` is a choice. `one's`,
`oneself`, `someone` and the like are placeholders, unless they are in quotation marks.
A query may also have a `*` within a word, or be CQL.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from setphrase.core.arrays import Ints
from setphrase.core.errors import SetphraseError
from setphrase.corpus.tokens.flags import WORD, flags_of
from setphrase.corpus.tokens.rules import rules_for, split_chunks
from setphrase.corpus.tokens.spelling import (
    ANY_NUMBER,
    ANY_PUNCTUATION,
    SLOT,
    clean_form,
    encodable,
    fold,
)

MAX_QUERY_CHARACTERS = 10_000
MAX_WORDINGS, _MAX_DEPTH = 5000, 20
# Symbols for the placeholders. They are private-use characters, which no word is spelled with.
OWNER, SELF, OBJECT = "\ue000", "\ue001", "\ue002"
_SOMEONE = "someone|somebody|something|sb|sth"
_PLACEHOLDERS = (
    (re.compile(rf"(?<![^ \n])(?:one|{_SOMEONE})['’]s(?![^ \n])"), OWNER),
    (re.compile(r"(?<![^ \n])oneself(?![^ \n])"), SELF),
    # At an edge it is a word, as in "or something".
    (re.compile(rf"(?<=[^\n] )(?:{_SOMEONE}|…)(?= [^\n])"), OBJECT),
    (re.compile(rf'"((?:one|{_SOMEONE})[^" \n]*)"'), r"\1"),
)
_CQL = re.compile(r"""[\s(]*(?:\[|<s>|"[^"]*"[^"[]*["[])""")
# A letter that no text has, which keeps a wildcard in its word while that is tokenised.
_STAR = "\ua66e"
_EDGE_OBJECT = re.compile(rf"^(?:{_SOMEONE}) |(?: (?:{_SOMEONE}))+$")


class Choice(NamedTuple):
    # What is optional has an empty option, which comes first.
    options: list["Pattern"]


Pattern = list[str | Choice]


def parse(text: str) -> Pattern:
    """Brackets that don't pair, and parentheses without a bar, are only punctuation."""
    stack: list[tuple[str, list[Pattern]]] = [("", [[]])]
    for piece in re.findall(r"[][()|]|[^][()|]+", text):
        opener, options = stack[-1]
        if piece in ("(", "[") and len(stack) <= _MAX_DEPTH:
            stack.append((piece, [[]]))
        elif piece == "|" and opener:
            options.append([])
        elif opener + piece in ("()", "[]"):
            stack.pop()
            options = [[], *options] if piece == "]" else options
            stack[-1][1][-1] += [Choice(options)] if options[1:] else ["(", *options[0], ")"]
        else:
            options[-1].append(piece)
    return stack[0][1][0] if len(stack) == 1 else [text]


def wordings_of(text: str) -> list[str]:
    """Each way of spelling it out. The first has the first choices, and nothing optional."""

    def expand(pattern: Pattern) -> list[str]:
        found = [""]
        for part in pattern:
            ends = [part] if isinstance(part, str) else [e for o in part.options for e in expand(o)]
            if len(found) * len(ends) > MAX_WORDINGS:
                raise SetphraseError(f"{text[:60]!r} has over {MAX_WORDINGS:,} wordings.")
            found = [start + end for start in found for end in ends]
        return found

    spelled = expand(parse(text)) if "[" in text or "|" in text else [text]
    return list(dict.fromkeys(filter(None, (" ".join(w.split()) for w in spelled)))) or [text]


def without_edge_objects(wording: str) -> str:
    """A span doesn't reach to a placeholder at its edge, as in "look after someone"."""
    return _EDGE_OBJECT.sub("", wording)


def symbols_of(wordings: Sequence[str], language: str) -> tuple[list[str], Ints, Ints]:
    """Folded words and placeholders; each token's place among them; and each wording's start."""
    from setphrase.corpus.tokens.tokeniser import tokenise_texts

    text = "\n".join(wordings)
    for placeholder, symbol in _PLACEHOLDERS:
        text = placeholder.sub(symbol, text)
    tokens = tokenise_texts(text.split("\n")[: len(wordings)], language)
    symbols = [
        f if f == ANY_NUMBER else w for f, w in zip(tokens.forms, tokens.folded, strict=True)
    ]
    return symbols, tokens.form_ids, tokens.sentence_offsets[tokens.document_offsets]


def check_query_size(query: str) -> None:
    if len(query) > MAX_QUERY_CHARACTERS:
        raise SetphraseError(f"A query is over the limit of {MAX_QUERY_CHARACTERS:,} characters.")


def is_cql(query: str) -> bool:
    return bool(_CQL.match(query))


def has_wildcard(symbol: str) -> bool:
    """As `govern*` has. A `*` on its own is a slot."""
    return SLOT in symbol and symbol != SLOT


def has_placeholder(phrase: str) -> bool:
    """Or an optional part, or a choice."""
    symbols = any(placeholder.search(phrase) for placeholder, _ in _PLACEHOLDERS[:3])
    return symbols or any(isinstance(part, Choice) for part in parse(phrase))


def spellings_of(phrase: str, language: str) -> list[str]:
    """The phrase as our tokens and, for files that bring their own, as its chunks."""
    check_query_size(phrase)
    chunks = encodable(phrase).split()
    chunks = [c.replace(SLOT, _STAR) if any(map(str.isalnum, c)) else c for c in chunks]
    pieces = split_chunks(chunks, rules_for(language), language)
    readings = [pieces.forms[form] for form in pieces.form_ids], list(map(clean_form, chunks))
    spellings = (_spelling(forms, language).replace(_STAR, SLOT) for forms in readings)
    return list(dict.fromkeys(filter(None, spellings)))


def _spelling(forms: list[str], language: str) -> str:
    """Punctuation around a phrase is dropped. Inside it, it matches any punctuation."""
    symbols: list[str] = []
    for form, word, flags in zip(forms, fold(forms, language), flags_of(forms), strict=True):
        if form in (SLOT, ANY_NUMBER):
            symbols.append(form)
        elif flags & WORD or form == "-":
            symbols.append(word)
        elif symbols[-1:] != [ANY_PUNCTUATION]:
            symbols.append(ANY_PUNCTUATION)
    words = [at for at, symbol in enumerate(symbols) if symbol not in (ANY_PUNCTUATION, "-")]
    return " ".join(symbols[words[0] : words[-1] + 1]) if words else ""
