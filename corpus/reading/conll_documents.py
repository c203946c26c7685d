"""CoNLL-U and cupt files as documents."""

from collections.abc import Iterator

from setphrase.core.errors import UnreadableFileError
from setphrase.corpus.conll import in_standard_columns, parse_conll
from setphrase.corpus.documents import (
    DOCUMENT_OVERHEAD,
    MAX_DOCUMENT_SIZE,
    BadRecord,
    Document,
    Record,
)
from setphrase.corpus.reading.decoding import UNDECODED_REASON, has_undecoded_bytes
from setphrase.corpus.reading.lines import lines_of
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import Source


def read_conll(source: Source, options: ReadOptions) -> Iterator[Record]:
    """`# newdoc` begins a document. Before the first of those, each sentence is one."""
    texts: list[str] = []
    contents: list[str] = []
    name, in_document, size = "", False, 0

    def finished() -> Iterator[Document]:
        if texts:
            yield Document(name, "\n".join(texts), None, source.group, "".join(contents))
            texts.clear()
            contents.clear()

    for sentence in in_standard_columns(parse_conll(lines_of(source, options))):
        document_id = sentence.comment("newdoc id") or sentence.comment("newdoc")
        if document_id is not None or not in_document:
            yield from finished()
            in_document, size = document_id is not None, 0
            own_id = document_id if in_document else sentence.comment("sent_id")
            name = own_id or f"{source.name}:{sentence.line}"
        content = str(sentence)
        if has_undecoded_bytes(content):
            yield BadRecord(source.name, sentence.line, UNDECODED_REASON, content)
        elif (line := sentence.first_bad_line()) or not sentence.words:
            reason = "a word line needs an ID and a FORM, with a tab between them"
            yield BadRecord(source.name, line or sentence.line, reason, content)
        elif (size := size + len(content) + DOCUMENT_OVERHEAD) > MAX_DOCUMENT_SIZE:
            raise UnreadableFileError(
                f"has a document over the limit of {MAX_DOCUMENT_SIZE:,} characters: {name}"
            )
        else:
            texts.append(sentence.layout()[0])
            contents.append(content)
    yield from finished()
