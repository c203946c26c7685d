"""Looks words up in simplemma's dictionaries, which are installed with it."""

import threading
from collections.abc import Callable
from functools import cache

_loading = threading.Lock()
_LONGEST_WORD = 60


def has_dictionary(code: str) -> bool:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return code in SUPPORTED_LANGUAGES


@cache
def _lookup_for(code: str) -> Callable[[str, str], str | None]:
    from simplemma.strategies import DictionaryLookupStrategy, StreamDictionaryFactory

    if not has_dictionary(code):
        return lambda word, code: None
    # Unpacked, the Polish one alone would take several hundred megabytes.
    (factory := StreamDictionaryFactory()).get_dictionary(code)
    return DictionaryLookupStrategy(factory).get_lemma


def lemma_of(word: str, code: str) -> str | None:
    """None if the dictionary has the word neither in lower case nor with a capital."""
    with _loading:
        lookup = _lookup_for(code)
    return lookup(word, code) if 0 < len(word) <= _LONGEST_WORD else None
