"""Tags and heads from a spaCy pipeline."""

import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from setphrase.core.arrays import Ints
from setphrase.core.errors import SetphraseError
from setphrase.corpus.annotation import EMPTY, NO_HEAD, Annotation, Layer
from setphrase.corpus.syntax import POS_IDS
from setphrase.corpus.tokens.batch import Tokens, intern

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Token

Row = TypeVar("Row")
# Leaving a memory zone frees what every thread has added.
_one_zone = threading.Lock()


def load_pipeline(name: str | Path, *, lemmas: bool = False) -> "Language":
    import spacy

    try:
        return spacy.load(name, exclude=["ner", "senter", *["lemmatizer"] * (not lemmas)])
    except OSError as error:
        raise SetphraseError(
            f"Can't load the spaCy pipeline {name}. Install it, or give the path of its folder."
        ) from error


@lru_cache(maxsize=1)
def annotating_pipeline(name: str) -> "Language":
    return load_pipeline(name, lemmas=True)


def _read_off(
    pipeline: "Language", sentences: Sequence[list[str]], cells: Callable[["Token"], Row]
) -> list[Row]:
    from spacy.tokens import Doc

    # Without a zone, the pipeline would remember every new word for ever.
    with _one_zone, pipeline.memory_zone():
        docs = (
            Doc(pipeline.vocab, words, sent_starts=[at == 0 for at in range(len(words))])
            for words in sentences
        )
        return [cells(token) for doc in pipeline.pipe(docs) for token in doc]


def parse(pipeline: "Language", sentences: Sequence[list[str]]) -> Ints:
    """Each word's tag and the distance to its head: (words, 2)."""
    rows = _read_off(pipeline, sentences, lambda t: (POS_IDS.get(t.pos_, 0), t.head.i - t.i))
    return np.array(rows, np.int32).reshape(-1, 2)


def annotate_with(pipeline: "Language", tokens: Tokens) -> Annotation:
    """Relations keep the names of the pipeline's own scheme."""

    def cells(token: "Token") -> tuple[int, str, str, str, str]:
        head = NO_HEAD if not token.dep else 0 if token.head.i == token.i else token.head.i + 1
        return head, token.lemma_, token.pos_, token.dep_.replace("ROOT", "root"), token.tag_

    if not (rows := _read_off(pipeline, tokens.sentences(), cells)):
        return Annotation.blank(0)
    heads, *columns = zip(*rows, strict=True)
    lemmas, tags, *rest = (Layer(*intern([cell or EMPTY for cell in own])) for own in columns)
    return Annotation(lemmas, tags, np.array(heads, np.int32), *rest)
