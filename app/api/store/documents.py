"""A store's documents, their fields and their profiles."""

from typing import Any

import pyarrow as pa

from setphrase.analysis.contents import list_documents, read_document
from setphrase.analysis.corpus import Corpus
from setphrase.analysis.phrases.selection import (
    searched,
)
from setphrase.analysis.profile import profile
from setphrase.analysis.subcorpus import Where, check_field, list_fields, subcorpus_of
from setphrase.api.executors import answer_on
from setphrase.api.ranking import ranked
from setphrase.api.store.base import StoreBase, decisions_in
from setphrase.core.paths import PathLike
from setphrase.corpus.languages import code_of
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.tokens.spelling import encodable


class Documents(StoreBase):
    def summary(self) -> dict[str, Any]:
        """Its language, and how many documents, copies of documents and words it has."""

        def summarise(snapshot: Snapshot) -> dict[str, Any]:
            corpus = Corpus(snapshot)
            return {
                "language": code_of(corpus.language),
                "documents": corpus.documents,
                "copies": corpus.copies,
                "words": corpus.words,
            }

        return self._remembered("summary", summarise)

    def fields(self) -> pa.Table:
        """Each value of the group and of every other field, with its documents and words."""
        return self._remembered("fields", list_fields)

    def contents(
        self,
        *,
        search: str | None = None,
        group: str | None = None,
        where: Where = None,
        sort: str | None = None,
        top: int | None = None,
    ) -> pa.Table:
        """A row for each document, with its name, size and fields.

        search: only those that have this text in their name.
        """
        own = subcorpus_of(group, where)
        table = self._remembered(("contents", own), lambda s: list_documents(Corpus(s, own)))
        return ranked(searched(table, search, "name"), sort, top)

    def document(
        self,
        name: str,
        *,
        number: int | None = None,
        start: int = 0,
        end: int | None = None,
        lexicon: PathLike | None = None,
    ) -> dict[str, Any]:
        """The record of the document with this id or name, with its fields and stored spans.

        number: chooses among documents of one name.
        start, end: only about these characters of its text. `offset` says where they begin.
        """
        terms = encodable(name), number, max(0, start), end, decisions_in(lexicon)
        return self._query(lambda snapshot: read_document(Corpus(snapshot), *terms))

    def profile(
        self,
        *,
        by: str = "document",
        reference: StoreBase | PathLike | None = None,
        group: str | None = None,
        where: Where = None,
        sort: str | None = None,
        workers: int | None = None,
        address: str | None = None,
    ) -> pa.Table:
        """For each "document", or each value of a field, the share of words in expressions.

        reference: a store in which to measure how strongly its adjacent words are associated.
        """
        subcorpus, field = subcorpus_of(group, where), None if by == "document" else by

        def answer(ours: Snapshot, theirs: Snapshot) -> pa.Table:
            def ask(corpus: Corpus) -> pa.Table:
                return profile(corpus, field, Corpus(theirs) if reference else None)

            check_field(ours, field or "id")
            return answer_on(workers, address, ours, subcorpus, ask)

        key = "profile", field, subcorpus, bool(reference)
        return ranked(self._compared(self._other(reference), key, answer), sort, None)

    def documents(self) -> pa.Table:
        columns = ["id", "text", "time", "group", "metadata"]
        return self._query(
            lambda s: s.read("documents", [g.name for g in s.manifest.segments], columns)
        )

    def spans(self) -> pa.Table:
        """What the identifier marked, each span with its document's id."""
        return self._query(Snapshot.spans).drop_columns(["document", "words"])
