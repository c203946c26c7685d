"""Lemmas and parts of speech from a dictionary, for a language that has no model."""

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache

import numpy as np

from setphrase.core.arrays import Ints
from setphrase.corpus.annotation import EMPTY, Annotation, Layer
from setphrase.corpus.languages import described
from setphrase.corpus.languages.dictionary import lemma_of
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.syntax import POS_IDS
from setphrase.corpus.tokens.batch import Tokens
from setphrase.corpus.tokens.spelling import lower

_REMEMBERED = 2**17


class DictionaryLemmas(Lemmas):
    """Its tables are empty: it looks each word up. It knows no context."""

    def __init__(self, language: str) -> None:
        super().__init__({}, {})
        self.language = own = described(language)
        self._listed = {form: verb for verb, forms in own.verbs.items() for form in forms.split()}
        self.readings: Callable[[str], tuple[str | None, str]] = lru_cache(_REMEMBERED)(self._read)

    def __reduce__(self) -> tuple[object, ...]:
        return dictionary_lemmas, (self.language.code,)

    def _entry(self, word: str) -> str | None:
        found = lemma_of(word, self.language.code)
        return found and lower(found, self.language.code)

    def _is_infinitive(self, word: str) -> bool:
        return word in self.language.verbs or any(
            word.endswith(ending) and self._entry(word.removesuffix(ending) + other) == word
            for ending, other in self.language.infinitives
        )

    def _read(self, word: str) -> tuple[str | None, str]:
        """The verb that a folded word may be a form of, and its lemma as any other word."""
        own = self.language
        if word in own.full_forms or not word.isalpha():
            return None, own.full_forms.get(word, word)
        entry = self._entry(word) or word
        if word in own.function_words and word not in own.auxiliaries and word not in self._listed:
            return None, word
        stems = (
            word[: match.start()] + ending
            for pattern, ending in own.verb_forms
            if (match := re.search(f"{pattern}$", word))
        )
        guesses = (self._listed.get(word), entry, word, *stems)
        verb = next((guess for guess in guesses if guess and self._is_infinitive(guess)), None)
        return verb, entry

    def verb(self, word: str) -> str:
        return self.readings(word)[0] or word

    def noun(self, word: str) -> str:
        return self.readings(word)[1]

    def is_verb(self, word: str) -> bool:
        verb = self.readings(word)[0]
        return verb is not None and word == self.infinitive(verb)

    def infinitive(self, verb: str) -> str:
        """The dictionary gives a Turkish verb as its bare stem."""
        endings = (other for ending, other in self.language.infinitives if not ending)
        forms = (verb + ending for ending in endings if self.language.code == "tr")
        return next((form for form in forms if self._entry(form) == verb), verb)

    def stems(self, words: Iterable[str]) -> list[str]:
        return list(map(self.shared_stem, words))

    def shared_stem(self, word: str) -> str:
        """A noun that may be a verb's form shares the verb's stem, and so does its plural."""
        verb, entry = self.readings(word)
        return verb or self.verb(entry)

    @cached_property
    def _closed_classes(self) -> dict[str, str]:
        own = self.language
        classes = {
            "ADV": own.adverbs,
            "PRON": own.pronouns | own.reflexives,
            "AUX": own.auxiliaries,
            "CCONJ": own.conjunctions | own.complementisers,
            "DET": own.articles | own.determiners,
            "ADP": own.adpositions | own.postpositions | own.particles,
        }
        tags = {word: tag for tag, words in classes.items() for word in words}
        return {form: tags[word] for form, word in own.elisions.items() if word in tags} | tags

    def guess_tags(self, tokens: Tokens) -> Ints:
        """Enough for the matcher to tell an object or a modifier from another clause."""

        def tag(word: str) -> str:
            if not any(map(str.isalnum, word)):
                return "PUNCT"
            return self._closed_classes.get(word) or ("VERB" if self.readings(word)[0] else "NOUN")

        tags = np.array([POS_IDS[tag(word)] for word in tokens.folded], np.int8)[tokens.form_ids]
        tags[1:][(tags[1:] == POS_IDS["VERB"]) & (tags[:-1] == POS_IDS["DET"])] = POS_IDS["NOUN"]
        return tags

    def annotate(self, tokens: Tokens) -> Annotation:
        """Only lemmas."""

        def lemma(form: str, word: str) -> str:
            verb, entry = self.readings(word)
            if self.language.capitalises_nouns and form[0].isupper() and word.isalpha():
                return lemma_of(form, self.language.code) or form
            return self.infinitive(verb) if verb and entry in (verb, word) else entry or EMPTY

        lemmas = Layer(list(map(lemma, tokens.forms, tokens.folded)), tokens.form_ids)
        return Annotation.blank(len(tokens.form_ids))._replace(lemmas=lemmas)


@cache
def dictionary_lemmas(language: str) -> DictionaryLemmas:
    return DictionaryLemmas(language)
