"""Labels text and scores models."""

from typing import TYPE_CHECKING

from setphrase.core.errors import SetphraseError
from setphrase.core.paths import PathLike, locate
from setphrase.models.identifier.decoder import DEFAULT_THRESHOLD
from setphrase.models.identifier.spans import LabelledDocument
from setphrase.pipeline.labeller import Labeller, shipped_labeller

if TYPE_CHECKING:
    import pyarrow as pa


def label(text: str) -> LabelledDocument:
    """The text's record, from the shipped English model."""
    return shipped_labeller().label(text)


def evaluate(
    file: PathLike, *, model: PathLike | None = None, threshold: float = DEFAULT_THRESHOLD
) -> "pa.Table":
    """Exact and link precision, recall and F1 in percent, on a cupt, CoNLL-U-Lex or DiMSUM file."""
    import pyarrow as pa

    from setphrase.corpus.reading.annotated import read_annotated
    from setphrase.models.identifier import evaluation

    sentences = read_annotated(locate(file))
    if all(sentence.coverage == "none" for sentence in sentences):
        raise SetphraseError(f"{file} has no column of expressions to score against.")
    scores = evaluation.evaluate(Labeller(model, threshold=threshold), sentences)
    return pa.Table.from_pylist([row._asdict() for row in scores])
