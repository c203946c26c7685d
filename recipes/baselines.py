"""What the model card compares with: baselines.py DATA CORPORA [roberta [bf16]]"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from public_data import PublicData

from setphrase.corpus.matching.trie import places_of
from setphrase.corpus.reading.annotated import AnnotatedSentence, Expression
from setphrase.corpus.tokens.batch import Tokens
from setphrase.models.identifier.gazetteer import Entry, Gazetteer
from setphrase.models.identifier.scoring import score
from setphrase.models.identifier.training.gazetteers import phrase_words

EPOCHS = 3


def word_list(public: PublicData, gold: list[AnnotatedSentence]) -> list[list[Expression]]:
    """The longest unbroken match, among WordNet's phrases and STREUSLE's strong ones."""
    verbs, lemmas = set(public.wordnet_phrases(("verb",))), public.lemmas
    kinds = {p: "phrasal-verb" if p in verbs else "fixed" for p in public.wordnet_phrases()} | {
        " ".join(sentence.words[at] for at in expression.members): expression.kind
        for sentence in public.annotated("streusle/train.conllulex")
        for expression in sentence.expressions
        if expression.kind != "collocation"
    }
    by_stems = {
        tuple(lemmas.stems(words)): kind
        for kind in sorted(set(kinds.values()))
        for words in phrase_words([p for p in kinds if kinds[p] == kind], "en")
    }
    gazetteer, kind_of = (
        Gazetteer.build([Entry(s, False) for s in by_stems], np.zeros((0, 0))),
        list(by_stems.values()),
    )
    found = []
    for sentence in gold:
        tokens = Tokens.from_words([sentence.words])
        matches = gazetteer.match(tokens, lemmas)
        found.append([])
        for entry, start, bits in sorted(
            zip(*(m.tolist() for m in matches), strict=True), key=lambda m: (m[1], -m[2])
        ):
            if not found[-1] or found[-1][-1].members[-1] < start:
                found[-1].append(Expression(tuple(places_of(start, bits)), kind_of[entry]))
    return found


def main(data: str, corpora: str, *options: str) -> None:
    public = PublicData(Path(data), Path(corpora))
    for name, gold in public.dev_sets().items():
        exact, link = score(gold, word_list(public, gold))[:2]
        print(f"Word list on {name}: exact F1 {exact.f1:.1f}, link F1 {link.f1:.1f}")
    if "roberta" in options:
        from teacher import Teacher, tagging_report

        plain, train = Teacher(bf16="bf16" in options), public.annotated("streusle/train.conllulex")
        with tempfile.TemporaryDirectory() as folder:
            plain.fit([(train, [])] * EPOCHS, Path(folder) / "weights")
        for name, gold in public.dev_sets().items():
            print(
                f"RoBERTa on {name}:", tagging_report(plain.scores([s.words for s in gold]), gold)
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
