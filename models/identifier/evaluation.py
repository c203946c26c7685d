"""Scores a labeller on annotated sentences, from their words alone."""

from collections.abc import Sequence

from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.reading.annotated import AnnotatedSentence, Expression
from setphrase.corpus.tokens.batch import Tokens
from setphrase.corpus.tokens.spelling import clean_form, fold
from setphrase.models.identifier.scoring import Score, score
from setphrase.models.identifier.tagger import Tagger


def expression_key(sentence: AnnotatedSentence, expression: Expression, lemmas: Lemmas) -> str:
    """As in PARSEME, two expressions are the same if they have the same lemmas, in any order."""
    words = fold([clean_form(sentence.words[member]) for member in expression.members])
    return " ".join(sorted(lemmas.stems(words)))


def evaluate(labeller: Tagger, sentences: Sequence[AnnotatedSentence]) -> list[Score]:
    tokens = Tokens.from_words(
        [sentence.words for sentence in sentences], sentences_per_document=[1] * len(sentences)
    )
    predictions = [
        [
            Expression(tuple(at - base for at in mark.members), mark.span["kind"])
            for mark in marks
            if mark.span["source"] == "model"
        ]
        for base, marks in zip(
            tokens.sentence_offsets.tolist(), labeller.mark(tokens), strict=False
        )
    ]
    knowledge = labeller.model.knowledge
    return score(
        sentences,
        predictions,
        lambda sentence, e: expression_key(sentence, e, knowledge.lemmas) not in knowledge.seen,
    )
