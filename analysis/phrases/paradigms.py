"""Gathers a phrase's inflected spellings under one citation form, outside English.

A dictionary can't tell the noun in "estado de derecho" from a form of "estar". So each spelling is
read both ways, and it is verbal only if the corpus has it with the infinitive.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, product

from setphrase.analysis.corpus import Corpus
from setphrase.corpus.dictionary_lemmas import DictionaryLemmas
from setphrase.corpus.store.search import Patterns
from setphrase.corpus.store.snapshot import Snapshot

_MOST_WORDS, _MOST_SPELLINGS = 300_000, 600
# The share of a phrase's uses that its citation form must have, where nouns have no cases.
_CITED_SHARE, _VERBAL_SHARE = 0.15, 0.04


class _Inflector:
    """With the forms that a store has."""

    def __init__(self, snapshot: Snapshot, lemmas: DictionaryLemmas) -> None:
        self.lemmas, self.language = lemmas, lemmas.language
        self._verbs: dict[str, list[str]] = defaultdict(list)
        self._others: dict[str, list[str]] = defaultdict(list)
        words = snapshot.counts("words")
        words = words.sort_by([("count", "descending"), ("word", "ascending")])[:_MOST_WORDS]
        for word in words["word"].to_pylist():
            verb, entry = lemmas.readings(word)
            self._others[entry].append(word)
            self._verbs[verb or ""].append(word)

    def _spelled(self, words: list[str], choices: dict[int, list[str]]) -> list[str]:
        """A last preposition may be fused with the article after it."""
        if self._preposition(words):
            choices = {len(words) - 1: self._others[self.lemmas.noun(words[-1])]} | choices
        each = (choices.get(at) or [word] for at, word in enumerate(words))
        return list(map(" ".join, islice(product(*each), _MOST_SPELLINGS)))

    def _preposition(self, words: list[str]) -> bool:
        last = self.lemmas.noun(words[-1])
        return last in self.language.prepositions or last in self.language.complementisers

    def plain(self, words: list[str]) -> list[str]:
        return [*words[:-1], self.lemmas.noun(words[-1])] if self._preposition(words) else words

    def verbal(self, words: list[str]) -> tuple[list[str], list[str]]:
        """The spellings with an infinitive, and all of them. Empty if it has no verb."""
        marker = self.language.infinitive_marker
        if self.language.is_verb_final and words[-2] == marker and len(words) > 2:
            words = [*words[:-2], words[-1]]
        at = len(words) - 1 if self.language.is_verb_final else 0
        if not (verb := self.lemmas.readings(words[at])[0]):
            return [], []
        infinitives = [self.lemmas.infinitive(verb)]
        infinitives += [f"{marker} {infinitives[0]}"] * bool(marker)
        cited = " ".join(self.plain([*words[:at], infinitives[0], *words[at + 1 :]]))
        return (
            [cited, *self._spelled(words, {at: infinitives})],
            self._spelled(words, {at: [*infinitives, *self._verbs[verb]]}),
        )

    def nominal(self, words: list[str]) -> list[str]:
        """The words before any function word agree with each other."""
        choices = {}
        for at, word in enumerate(words):
            if word in self.language.function_words:
                break
            # The dictionary may take the singular for a verb, and not the plural.
            entry = self.lemmas.noun(word)
            choices[at] = [*dict.fromkeys([word, entry, *self._others[entry], *self._others[word]])]
        return self._spelled(words, choices)

    def cited(self, uses: Counter[str]) -> str:
        """Of the well-used spellings, the nearest to its lemmas: the nominative singular."""
        least = uses.total() * (_VERBAL_SHARE if self.language.has_cases else _CITED_SHARE)
        merged: Counter[str] = Counter()
        for spelling, count in uses.items():
            merged[" ".join(self.plain(spelling.split(" ")))] += count

        def rank(spelling: str) -> tuple[object, ...]:
            inflected = sum(not self._others.get(word) for word in spelling.split(" "))
            inflected = inflected if self.language.has_cases else min(1, inflected)
            brevity = len(spelling) * self.language.capitalises_nouns
            return merged[spelling] < least, inflected, brevity, -merged[spelling], spelling

        return min(merged, key=rank)


_last: list[tuple[object, _Inflector]] = []


def _inflector_for(snapshot: Snapshot, lemmas: DictionaryLemmas) -> _Inflector:
    """Looking a vocabulary up takes seconds, and each search of a running program needs it."""
    key = snapshot.manifest.names_in("words")
    inflector = next((own for held, own in _last if held == key), None)
    _last[:] = [(key, inflector := inflector or _Inflector(snapshot, lemmas))]
    return inflector


def paradigms(
    corpus: Corpus, lemmas: DictionaryLemmas, spellings: list[str]
) -> Iterator[tuple[str, list[str]]]:
    """A citation form and its spellings, for each of these. Verbs come first."""
    inflector = _inflector_for(corpus.snapshot, lemmas)
    readings = [
        (s, *inflector.verbal(s.split(" ")), inflector.nominal(s.split(" "))) for s in spellings
    ]
    wanted = sorted({*spellings, *(s for row in readings for own in row[1:] for s in own)})
    counts = dict(zip(wanted, corpus.counts(Patterns.of(wanted)).tolist(), strict=True))

    def uses(some: list[str]) -> Counter[str]:
        return +Counter({spelling: counts[spelling] for spelling in some})

    others = []
    for spelling, infinitives, verbal, nominal in readings:
        marker, _, rest = spelling.partition(" ")
        if marker == lemmas.language.infinitive_marker and lemmas.is_verb(rest):
            continue
        found = uses([spelling, *verbal])
        if len(found) > 1 and uses(infinitives).total() >= _VERBAL_SHARE * found.total():
            yield infinitives[0], [*found]
        else:
            others.append(uses([spelling, *nominal]) or Counter([spelling]))
    yield from ((inflector.cited(own), [*own]) for own in others)
