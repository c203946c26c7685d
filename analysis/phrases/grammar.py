"""The little that a phrase list knows of a language: its function words and inflections."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property

from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.tokens.spelling import CLITICS, SLOT
from setphrase.models.identifier.folder import shipped_lemmas

_PREPOSITIONS = """
    about above across after against along among around as at before behind below between beyond by
    during for from in into of off on onto out over per since than through to toward towards under
    until up upon via vs with within without down
"""
_ARTICLES = "a an the"
_OTHERS = """
    and or but nor if because although though while whether when where which who whom whose what how
    why this these those his her its our their my your any some each every no not i you he she it we
    they me him us them there am is are was were be been being has have had having do does did will
    would shall should can could may might must ca wo also very so then just too only both either
    all u im ur m s t nt na ta thou thy thee ye unto said says
"""
# Function words come from a stop list, but only from among this many commonest words.
_COMMON_WORDS, _COMMON_WITHOUT_A_LIST = 200, 50
# There a capital is no sign of a name.
_CAPITALISING_NOUNS = ("de", "lb")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True)
class Grammar:
    function_words: frozenset[str]
    # The function words that may stand first in a phrase, and last.
    openers: frozenset[str]
    closers: frozenset[str]
    # They open only a phrase that a function word closes: "a lot of", but not "a big dog".
    articles: frozenset[str]
    lemmas: Lemmas
    capitalises_nouns: bool = False
    # The function words that may fill a slot: "make up * mind".
    possessives: frozenset[str] = frozenset()

    @property
    def verbs(self) -> list[str]:
        return list(self._forms[0])

    @cached_property
    def _forms(self) -> list[dict[str, list[str]]]:
        tables: list[dict[str, list[str]]] = [defaultdict(list), defaultdict(list)]
        for forms, lemmas in zip(tables, (self.lemmas.verbs, self.lemmas.nouns), strict=True):
            for form, lemma in lemmas.items():
                if form.isalpha():
                    forms[lemma].append(form)
        return tables

    def _inflecting(self, words: list[str]) -> int | None:
        """Which word inflects: a verb before a function word, or the last of a noun phrase."""
        if len(words) < 2 or (words[0] in self.function_words and words[0] not in ("have", "do")):
            return None
        if words[1] in ("and", "or", "-"):
            return None
        return 0 if words[1] in self.function_words else -1

    def base_form(self, spelling: str) -> str:
        words = f" {spelling}".replace(f" an {SLOT}", f" a {SLOT}")[1:].split(" ")
        if (at := self._inflecting(words)) is not None:
            words[at] = (self.lemmas.nouns if at else self.lemmas.verbs).get(words[at], words[at])
        return " ".join(words)

    def inflections(self, base: str) -> list[str]:
        """The base form first."""
        words = base.split(" ")
        spellings = [base]
        if (at := self._inflecting(words)) is not None:
            for form in self._forms[at].get(words[at], ()):
                words[at] = form
                spellings.append(" ".join(words))
        before_slot = [s for s in spellings if f" a {SLOT}" in f" {s}"]
        return spellings + [f" {s}".replace(f" a {SLOT}", f" an {SLOT}")[1:] for s in before_slot]


@cache
def _english() -> Grammar:
    prepositions, articles = _words(_PREPOSITIONS), _words(_ARTICLES)
    function_words = prepositions | articles | _words(_OTHERS) | {*CLITICS, "that", "-", "&", "$"}
    return Grammar(
        function_words,
        (prepositions | articles | {"no"}) - {"than", "vs"},
        (prepositions | {"that"}) - {"vs", "per"},
        articles,
        shipped_lemmas("en"),
        possessives=_words("my your his her its our their"),
    )


def inflection_grammar(language: str) -> Grammar:
    """Enough for `base_form` and `inflections`, with no store."""
    nothing: frozenset[str] = frozenset()
    if language == "en":
        return _english()
    return Grammar(nothing, nothing, nothing, nothing, shipped_lemmas(language))


def grammar_of(snapshot: Snapshot) -> Grammar:
    language = snapshot.manifest.settings.language
    if language == "en":
        return _english()
    from spacy.util import get_lang_class

    stop_words = get_lang_class(language).Defaults.stop_words
    ranked = snapshot.counts("words").sort_by([("count", "descending"), ("word", "ascending")])
    common = ranked["word"][: _COMMON_WORDS if stop_words else _COMMON_WITHOUT_A_LIST].to_pylist()
    words = frozenset(word for word in common if word in stop_words or not stop_words)
    return Grammar(
        words | {"-", "&"},
        words,
        words,
        frozenset(),
        shipped_lemmas(language),
        language in _CAPITALISING_NOUNS,
    )
