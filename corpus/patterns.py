"""The syntax of patterns."""

from setphrase.core.errors import SetphraseError
from setphrase.corpus.tokens.rules import split_chunks, splitter_for
from setphrase.corpus.tokens.spelling import (
    ANY_NUMBER,
    ANY_PUNCTUATION,
    SLOT,
    clean_form,
    encodable,
    fold,
)
from setphrase.corpus.tokens.traits import WORD, traits_of

MAX_QUERY_CHARACTERS = 10_000


def check_query_size(query: str) -> None:
    if len(query) > MAX_QUERY_CHARACTERS:
        raise SetphraseError(f"A query is over the limit of {MAX_QUERY_CHARACTERS:,} characters.")


def spellings_of(phrase: str, language: str) -> list[str]:
    """The phrase as our tokens and, for files that bring their own, as its chunks."""
    check_query_size(phrase)
    chunks = encodable(phrase).split()
    if any(SLOT in chunk and chunk != SLOT and any(map(str.isalnum, chunk)) for chunk in chunks):
        raise SetphraseError(f"In {phrase!r}, {SLOT} must stand alone: it is one whole word.")
    readings = split_chunks(chunks, splitter_for(language)).forms, list(map(clean_form, chunks))
    return list(dict.fromkeys(filter(None, map(_spelling, readings))))


def _spelling(forms: list[str]) -> str:
    """Punctuation around a phrase is dropped. Inside it, it matches any punctuation."""
    symbols: list[str] = []
    for form, word, traits in zip(forms, fold(forms), traits_of(forms), strict=True):
        if form in (SLOT, ANY_NUMBER):
            symbols.append(form)
        elif traits & WORD or form == "-":
            symbols.append(word)
        elif symbols[-1:] != [ANY_PUNCTUATION]:
            symbols.append(ANY_PUNCTUATION)
    words = [at for at, symbol in enumerate(symbols) if symbol not in (ANY_PUNCTUATION, "-")]
    return " ".join(symbols[words[0] : words[-1] + 1]) if words else ""
