"""Dictionary forms of inflected verbs and nouns."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from setphrase.corpus.reading.annotated import AnnotatedSentence
from setphrase.corpus.tokens.spelling import clean_form, fold


@dataclass(frozen=True)
class Lemmas:
    """Folded word to lemma, for the words that differ from theirs."""

    verbs: dict[str, str]
    nouns: dict[str, str]

    @classmethod
    def learn(cls, sentences: Iterable[AnnotatedSentence], base: "Lemmas") -> "Lemmas":
        """Add each word's commonest annotated lemma to those of `base`."""
        seen: dict[tuple[bool, str], Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            if sentence.lemmas and sentence.tags:
                for word, lemma, tag in zip(
                    sentence.words, sentence.lemmas, sentence.tags, strict=True
                ):
                    if tag in ("VERB", "AUX", "NOUN") and lemma != "_":
                        word, lemma = fold([clean_form(word), clean_form(lemma)])
                        seen[tag == "NOUN", word][lemma] += 1
        verbs, nouns = dict(base.verbs), dict(base.nouns)
        for (is_noun, word), lemmas in seen.items():
            [(lemma, count)] = lemmas.most_common(1)
            table = nouns if is_noun else verbs
            # A lemma seen once is too often a corrected typo to overrule a dictionary.
            if count > 1 or not (base.verbs or base.nouns):
                table[word] = lemma
                if lemma == word:
                    del table[word]
        return cls(verbs, nouns)

    @cached_property
    def _stems(self) -> dict[str, str]:
        either = self.nouns | self.verbs
        return {word: either.get(lemma, lemma) for word, lemma in either.items()}

    def stems(self, words: Iterable[str]) -> list[str]:
        """One key for all forms of a word, for matching before its part of speech is known."""
        stems = self._stems
        return [stems.get(word, word) for word in words]
