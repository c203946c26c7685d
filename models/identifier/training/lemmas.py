"""Learns lemmas from annotated text."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.reading.annotated import AnnotatedSentence
from setphrase.corpus.tokens.spelling import clean_form, fold

# A word that is a verb or a noun less often than this is one only by a slip: "could of".
_LEAST_SHARE = 0.1


def learn_lemmas(sentences: Iterable[AnnotatedSentence], base: Lemmas) -> Lemmas:
    """Add each word's commonest annotated lemma to those of `base`."""
    seen: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    totals: Counter[str] = Counter()
    for sentence in sentences:
        columns = sentence.words, sentence.lemmas or (), sentence.tags or ()
        for form, lemma, tag in zip(*columns, strict=False):
            if lemma != "_":
                totals[word := fold([clean_form(form)])[0]] += 1
                seen[word, tag][clean_form(lemma)] += 1
    verbs, nouns, exceptions = dict(base.verbs), dict(base.nouns), dict(base.exceptions)
    # A lemma seen once is too often a corrected typo to overrule a dictionary.
    least = 2 if base.verbs or base.nouns else 1
    commonest = {key: max(counts, key=counts.__getitem__) for key, counts in seen.items()}
    commonest = {key: lemma for key, lemma in commonest.items() if seen[key][lemma] >= least}
    for (word, tag), lemma in sorted(commonest.items(), key=lambda item: seen[item[0]].total()):
        if (
            tag in ("VERB", "AUX", "NOUN")
            and seen[word, tag].total() >= _LEAST_SHARE * totals[word]
        ):
            table = nouns if tag == "NOUN" else verbs
            table[word] = fold([lemma])[0]
            if table[word] == word:
                del table[word]
    tables = Lemmas(verbs, nouns)
    for (word, tag), lemma in commonest.items():
        if tag != "PROPN" and lemma != tables.lemma(word, word, tag):
            exceptions[f"{word} {tag}"] = lemma
    return Lemmas(verbs, nouns, exceptions)
