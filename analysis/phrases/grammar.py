"""The little that a phrase list knows of a language: its function words and their places."""

from dataclasses import dataclass

from setphrase.corpus.function_words import ARTICLES, FUNCTION_WORDS, POSSESSIVES, PREPOSITIONS
from setphrase.corpus.languages import code_of, described
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.models.identifier.folder import shipped_lemmas

# Function words come from a stop list, but only from among this many commonest words.
_COMMON_WORDS, _COMMON_WITHOUT_A_LIST = 200, 50
_THIRD_PERSON_REFLEXIVES = {"se", "s'", "si", "sich", "zich", "sig"}


@dataclass(frozen=True)
class Grammar:
    function_words: frozenset[str]
    # The function words that may stand first in a phrase, and last.
    openers: frozenset[str]
    closers: frozenset[str]
    # They open only a phrase that a function word closes: "a lot of", but not "a big dog".
    articles: frozenset[str]
    lemmas: Lemmas
    # Then a capital is no sign of a name.
    capitalises_nouns: bool = False
    # The function words that may fill a slot: "make up * mind".
    possessives: frozenset[str] = frozenset()


def grammar_of(snapshot: Snapshot) -> Grammar:
    language = snapshot.manifest.settings.language
    if language == "en":
        return Grammar(
            FUNCTION_WORDS,
            (PREPOSITIONS | ARTICLES | {"no"}) - {"than", "vs"},
            (PREPOSITIONS | {"that"}) - {"vs", "per"},
            ARTICLES,
            shipped_lemmas(language),
            possessives=POSSESSIVES,
        )
    if (own := described(language)).name:
        articles = own.articles | {f for f, word in own.elisions.items() if word in own.articles}
        closers = own.adpositions | own.complementisers | own.postpositions | own.particles
        return Grammar(
            own.function_words | {"-", "&"},
            own.adpositions | articles | (own.function_words & _THIRD_PERSON_REFLEXIVES),
            closers | {f for f, word in own.elisions.items() if word in closers},
            articles,
            shipped_lemmas(language),
            own.capitalises_nouns,
        )
    from spacy.util import get_lang_class

    stop_words = get_lang_class(code_of(language)).Defaults.stop_words
    ranked = snapshot.counts("words").sort_by([("count", "descending"), ("word", "ascending")])
    common = ranked["word"][: _COMMON_WORDS if stop_words else _COMMON_WITHOUT_A_LIST].to_pylist()
    words = frozenset(word for word in common if word in stop_words or not stop_words)
    return Grammar(
        words | {"-", "&"},
        words,
        words,
        frozenset(),
        shipped_lemmas(language),
        language == "lb",
    )
