"""What setphrase knows of languages other than English: a TOML file for each."""

import re
import tomllib
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
# Stores and models of format 1 were tokenised by spaCy's rules, and keep them: "de-x-spacy".
_SPACY_TOKENS = "-x-spacy"
Words = frozenset[str]


class LanguageWarning(UserWarning):
    pass


@dataclass(frozen=True, eq=False)
class Language:
    """A file gives a set of words as one string. Words are in lower case."""

    code: str
    # Empty if it has no file.
    name: str = ""
    # Without their full stops.
    abbreviations: Words = frozenset()
    # Pronouns that follow a verb after a hyphen, and words that only look as if they had a clitic.
    enclitics: Words = frozenset()
    unsplit: Words = frozenset()
    # "17. Dezember"
    has_ordinal_stops: bool = False
    has_solid_compounds: bool = False
    capitalises_nouns: bool = False
    has_cases: bool = False
    # Whether a verb is cited after its object, and the word that may then come between them.
    is_verb_final: bool = False
    infinitive_marker: str = ""

    articles: Words = frozenset()
    prepositions: Words = frozenset()
    postpositions: Words = frozenset()
    particles: Words = frozenset()
    # Those that may end a phrase: "de modo que".
    complementisers: Words = frozenset()
    conjunctions: Words = frozenset()
    reflexives: Words = frozenset()
    pronouns: Words = frozenset()
    determiners: Words = frozenset()
    auxiliaries: Words = frozenset()
    adverbs: Words = frozenset()
    # By preposition, its other forms, such as those fused with an article.
    contractions: dict[str, str] = field(default_factory=dict)
    # By elided form, the full one.
    elisions: dict[str, str] = field(default_factory=dict)

    # A lemma is a verb if, with one of these endings swapped for the other, it is its own form.
    infinitives: list[list[str]] = field(default_factory=list)
    # Endings of forms that the dictionary doesn't take to their verb, and the infinitive's.
    verb_forms: list[list[str]] = field(default_factory=list)
    # By verb, forms that neither finds.
    verbs: dict[str, str] = field(default_factory=dict)

    @cached_property
    def full_forms(self) -> dict[str, str]:
        """Of elided and contracted words: "d'" and "du" are both "de"."""
        fused = {form: word for word, own in self.contractions.items() for form in own.split()}
        return self.elisions | fused

    @cached_property
    def adpositions(self) -> Words:
        """Prepositions, in all their forms."""
        forms = {form for form, word in self.full_forms.items() if word in self.prepositions}
        return self.prepositions | forms

    @cached_property
    def function_words(self) -> Words:
        classes = (
            *(self.articles, self.prepositions, self.postpositions, self.particles),
            *(self.complementisers, self.conjunctions, self.reflexives, self.pronouns),
            *(self.determiners, self.auxiliaries, self.adverbs, self.full_forms),
        )
        return frozenset(f"-{word}" for word in self.enclitics).union(*classes)


def code_of(language: str) -> str:
    return language.removesuffix(_SPACY_TOKENS)


def of_format_1(language: str) -> str:
    return language if language == "en" else language + _SPACY_TOKENS


def has_own_rules(language: str) -> bool:
    """Whether it is tokenised without spaCy."""
    return language == "en" or (language == code_of(language) and bool(described(language).name))


def usual_code(given: str) -> str:
    """It is "de" for "DE", "de-AT", "de_DE" or "German"."""
    code = re.split("[-_]", given.strip().lower())[0]
    if len(code) <= 3:
        return code
    return ({described(own).name.lower(): own for own in codes()} | {"english": "en"}).get(
        code, code
    )


def codes() -> list[str]:
    """Of the languages that have a file."""
    return sorted(file.stem for file in FOLDER.glob("??.toml"))


@cache
def described(language: str) -> Language:
    code = code_of(language)
    if code not in codes():
        return Language(code)
    table: dict[str, Any] = tomllib.loads((FOLDER / f"{code}.toml").read_text("utf-8"))
    sets = {own.name for own in fields(Language) if own.type == Words} & table.keys()
    table |= {name: frozenset(table[name].split()) for name in sets}
    return Language(code, **table)
