"""What readers give: documents, records that could not become one, and lexicon entries."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import NamedTuple

from setphrase.core.errors import SetphraseError

MEGABYTE = 2**20
# About, with the space after it.
BYTES_PER_WORD = 5
# Counted in characters or, for a file that is one document, in bytes.
MAX_DOCUMENT_SIZE = 256 * MEGABYTE
# What a document costs in memory besides its text, in characters.
DOCUMENT_OVERHEAD = 16
# Of the batches that are tokenised and labelled together.
BATCH_CHARACTERS = 2**18
# Begins a `Document.conll` that holds only tags for the text. See `standoff`.
STANDOFF = "#standoff"


class Document(NamedTuple):
    id: str | None
    text: str
    time: datetime | None = None
    group: str | None = None
    # The original lines of a CoNLL-U or cupt document, or another format's tags.
    conll: str | None = None
    # Its other fields.
    metadata: Mapping[str, str] | None = None

    @property
    def is_conll(self) -> bool:
        """Whether its tokens and sentences are those of its lines."""
        return self.conll is not None and not self.conll.startswith(STANDOFF)


class BadRecord(NamedTuple):
    file: str
    # None if the file ends here. 0 for a whole member of an archive, which goes on.
    line: int | None
    reason: str
    content: str = ""
    # Nothing is set aside, but the user must know.
    is_warning: bool = False

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.reason}"


class ListedPhrase(NamedTuple):
    """An entry of a lexicon."""

    phrase: str
    kind: str | None = None
    is_rejected: bool = False

    @property
    def status(self) -> str:
        return "reject" if self.is_rejected else "accept"


class CorpusPhrase(NamedTuple):
    """One spelling of a phrase in a store's inventory."""

    spelling: str
    kind: str
    citation: str
    score: float


Record = Document | BadRecord


def in_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + DOCUMENT_OVERHEAD
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class TextTypeError(SetphraseError, TypeError):
    pass


def checked_text(text: object) -> str:
    if not isinstance(text, str):
        raise TextTypeError(
            f"A text must be a string, and {text!r:.40} is not. "
            "In a DataFrame, fill missing values first: column.fillna('')."
        )
    return text
