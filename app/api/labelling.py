"""Labels text and scores models."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING

from setphrase.api.arguments import usable_cores
from setphrase.corpus.documents import Document
from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.locations import PathLike, locate
from setphrase.models.identifier.decoder import DEFAULT_THRESHOLD
from setphrase.models.identifier.labeller import Labelled, Labeller
from setphrase.models.identifier.spans import LabelledDocument

if TYPE_CHECKING:
    import pyarrow as pa

_shipped_labeller = cache(Labeller)


def label(text: str) -> LabelledDocument:
    """The text's record, from the shipped English model."""
    return _shipped_labeller().label(text)


def label_on_all_cores(labeller: Labeller, batches: Iterable[list[Document]]) -> Iterator[Labelled]:
    """In order, reading only a little ahead."""
    threads = usable_cores()
    running: deque[Future[Labelled]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for batch in batches:
            running.append(pool.submit(labeller.label_batch, batch))
            if len(running) > threads:
                yield running.popleft().result()
        for future in running:
            yield future.result()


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
