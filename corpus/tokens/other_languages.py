"""Token rules for languages other than English."""

import re
from collections.abc import Iterable
from itertools import chain

from setphrase.core.errors import SetphraseError
from setphrase.corpus.languages import Language, codes
from setphrase.corpus.tokens.expressions import (
    ADDRESS,
    ALPHA,
    END,
    HANDLE,
    LETTER,
    MARKS,
    Rules,
    rules_from,
)


def _any_of(words: Iterable[str]) -> str:
    """The longest first. The rules ignore only ASCII's case, so others get capitals too."""
    spellings = {s for w in words for s in ([w] if w.isascii() else [w, w.capitalize(), w.upper()])}
    return (
        f"(?:{'|'.join(map(re.escape, sorted(spellings, key=lambda s: (-len(s), s)))) or '(?!)'})"
    )


def described_rules(language: Language) -> Rules:
    """A hyphenated word is one token. An elided word is its own, and so is a verb's pronoun."""
    elided = [form for form in language.full_forms if form.endswith("'")]
    enclitic = f"-{_any_of(language.enclitics)}{END}"
    enclitics = f"(?:{enclitic}){{1,3}}+(?!-{LETTER})"
    one_letter_word = _any_of(word for word in language.function_words if len(word) == 1)
    ordinal = r"(?<![^ (])\d\d?\.(?=[ ,)])" if language.has_ordinal_stops else "(?!)"
    token = rf"""(?i:
        {ADDRESS}
        |{_any_of(language.unsplit)}{END}|{_any_of(elided)}|(?={enclitics}){enclitic}
        # Abbreviations and initials
        |{ALPHA}{{1,2}}+(?:\.{ALPHA}{{1,3}}+){{1,6}}\.(?!\.\.)|{ALPHA}(?:\.{ALPHA}{END})++
        |{_any_of(language.abbreviations)}\.(?!\.\.)
        |(?<![^ ("])(?!{one_letter_word}){ALPHA}\.(?![.\w])
        |{ordinal}|\d++(?:[.,:/]\d++)++{LETTER}*+|{HANDLE}|_++{END}
        |{LETTER}++(?:(?!{enclitics})[-'·]{LETTER}++)*+
        |{MARKS}
    )"""
    keywords = chain(language.abbreviations, language.enclitics, language.unsplit, elided)
    return rules_from(token, " ".join(keywords))


def spacy_rules(code: str) -> Rules:
    import spacy

    try:
        pipeline = spacy.blank(code)
    except ImportError as error:
        raise SetphraseError(
            f"Can't tokenise the language {code!r}. --lang takes en, {', '.join(codes())}, or "
            f"another code that spaCy has rules for. It says: {error}"
        ) from error
    # Chunk by chunk, as neighbours here are not neighbours in the text.
    return Rules(lambda text: [t.text for chunk in text.split() for t in pipeline.tokenizer(chunk)])
