"""Tags and heads from a spaCy pipeline."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from setphrase.core.arrays import Ints
from setphrase.core.errors import SetphraseError
from setphrase.corpus.syntax import POS_IDS

if TYPE_CHECKING:
    from spacy.language import Language


def load_pipeline(name: str | Path) -> "Language":
    import spacy

    try:
        return spacy.load(name, exclude=["ner", "lemmatizer", "senter"])
    except OSError as error:
        raise SetphraseError(
            f"Can't load the spaCy pipeline {name}. Install it, or give the path of its folder."
        ) from error


def parse(pipeline: "Language", sentences: Sequence[list[str]]) -> Ints:
    """Each word's tag and the distance to its head: (words, 2)."""
    from spacy.tokens import Doc

    # Without a zone, the pipeline would remember every new word for ever.
    with pipeline.memory_zone():
        docs = (
            Doc(pipeline.vocab, words, sent_starts=[at == 0 for at in range(len(words))])
            for words in sentences
        )
        rows = [
            (POS_IDS.get(token.pos_, 0), token.head.i - token.i)
            for doc in pipeline.pipe(docs)
            for token in doc
        ]
    return np.array(rows, np.int32).reshape(-1, 2)
