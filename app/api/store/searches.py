"""A store's uses of a query, and the words around them."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.collocates import collocates
from setphrase.analysis.concordance import MAX_CONTEXT, ORDERS, Concordance, concordance
from setphrase.analysis.corpus import Corpus
from setphrase.analysis.distribution import distribution, figures_of
from setphrase.analysis.frequencies import count_by_field, count_queries
from setphrase.analysis.lookup import Lookup, listed_row, matches_of
from setphrase.analysis.phrases.selection import decisions_on, with_glosses
from setphrase.analysis.sketch import word_sketch
from setphrase.analysis.subcorpus import Where, check_field, subcorpus_of
from setphrase.api.executors import answer_on
from setphrase.api.ranking import limit_of, ranked
from setphrase.api.store.base import StoreBase, decisions_in
from setphrase.core.errors import SetphraseError, check_choice
from setphrase.core.paths import PathLike
from setphrase.corpus.patterns import check_query_size
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.syntax import POS_TAGS
from setphrase.corpus.tokens.spelling import encodable


class Searches(StoreBase):
    def count(
        self,
        *phrases: str | Iterable[str],
        by: str | None = None,
        group: str | None = None,
        where: Where = None,
    ) -> pa.Table:
        """The exact frequency and range of each query: a phrase, a citation form or CQL.

        by: a field, such as "group", for each of whose values it is counted.
        """
        flat = [p for given in phrases for p in ([given] if isinstance(given, str) else given)]

        def ask(snapshot: Snapshot) -> pa.Table:
            corpus = Corpus(snapshot, subcorpus_of(group, where))
            if by is None:
                return count_queries(corpus, flat)
            check_field(snapshot, by)
            return count_by_field(corpus, flat, by)

        return self._query(ask)

    def kwic(
        self,
        phrase: str,
        *,
        sort: str = "document",
        top: int | None = None,
        sample: int | None = None,
        width: int = 50,
        sentences: bool = False,
        group: str | None = None,
        where: Where = None,
        **lookup: Any,
    ) -> pa.Table:
        """A line for each use, inflected and gapped ones too unless `exact`.

        sample: only so many, drawn at random, and the same ones each time.
        width: characters of context on each side, unless it is whole `sentences`.
        lookup: the fields of `Lookup`, such as `exact`, `marked` and `near`.
        """
        return self.kwic_page(
            phrase,
            slice(limit_of(top)),
            sort=sort,
            sample=sample,
            width=width,
            sentences=sentences,
            group=group,
            where=where,
            **lookup,
        ).lines

    def kwic_page(
        self,
        phrase: str,
        rows: slice,
        *,
        sort: str = "document",
        sample: int | None = None,
        width: int = 50,
        sentences: bool = False,
        group: str | None = None,
        where: Where = None,
        **lookup: Any,
    ) -> Concordance:
        """How many lines `kwic` has, and some of them."""
        check_choice("order", sort, ORDERS)
        if not 0 <= width <= MAX_CONTEXT:
            raise SetphraseError(f"A width is from 0 to {MAX_CONTEXT:,}, not {width}.")
        if sample is not None and sample < 1:
            raise SetphraseError("A sample has at least one line.")
        subcorpus, wanted = subcorpus_of(group, where), Lookup(phrase, **lookup)
        context = None if sentences else width
        return self._query(
            lambda s: concordance(Corpus(s, subcorpus), wanted, sort, sample, rows, context)
        )

    def distribution(
        self,
        phrase: str,
        *,
        by: str = "position",
        group: str | None = None,
        where: Where = None,
        **lookup: Any,
    ) -> pa.Table:
        """How the lines of `kwic` are spread: by "position", "form", "time" or another field."""
        subcorpus, wanted = subcorpus_of(group, where), Lookup(phrase, **lookup)
        return self._query(lambda s: distribution(Corpus(s, subcorpus), wanted, by))

    def describe(
        self,
        phrase: str,
        *,
        group: str | None = None,
        where: Where = None,
        lexicon: PathLike | None = None,
        **lookup: Any,
    ) -> dict[str, Any]:
        """The frequency, range and dispersion of the lines of `kwic`, and what the phrase means.

        With `listed`, also the rest of its row in the phrase list.
        """
        wanted = Lookup(encodable(phrase), **lookup)

        def ask(snapshot: Snapshot) -> dict[str, Any]:
            corpus = Corpus(snapshot, subcorpus_of(group, where))
            figures, row = figures_of(corpus, wanted), pa.table({"phrase": [wanted.phrase]})
            if wanted.listed and len(listed := listed_row(corpus, phrase)):
                row = listed.drop_columns("spellings")
            return dict(with_glosses(row, corpus.language).to_pylist()[0] | figures)

        facts = self._query(ask)
        if entry := decisions_on([phrase], decisions_in(lexicon))[0]:
            kind = entry.kind or facts.get("kind")
            facts |= {"entry": entry.phrase, "kind": kind, "status": entry.status}
        return facts

    def collocates(
        self,
        word: str,
        *,
        window: int = 5,
        side: str = "both",
        top: int | None = None,
        min_count: int = 1,
        sort: str = "log_dice",
        exact: bool = True,
        group: str | None = None,
        where: Where = None,
        **lookup: Any,
    ) -> pa.Table:
        """The words within `window` words of a word or phrase, in the same sentence.

        exact, lookup: as for `kwic`.
        """
        subcorpus = subcorpus_of(group, where)
        wanted = Lookup(word, exact, window=window, side=side, **lookup)

        def ask(snapshot: Snapshot) -> pa.Table:
            corpus = Corpus(snapshot, subcorpus)
            return collocates(corpus, matches_of(corpus, wanted), window, side)

        table = self._remembered(("collocates", wanted, subcorpus), ask)
        return ranked(table.filter(pc.greater_equal(table["count"], min_count)), sort, top)

    def sketch(
        self,
        lemma: str,
        *,
        pos: str | None = None,
        vs: str | None = None,
        min_count: int = 1,
        top: int | None = 25,
        group: str | None = None,
        where: Where = None,
        workers: int | None = None,
        address: str | None = None,
    ) -> pa.Table:
        """A lemma's collocates by grammatical relation, with the `top` few of each.

        vs: another lemma to contrast it with.
        """
        check_query_size(lemma + (vs or ""))
        if pos := pos and pos.upper():
            check_choice("part of speech", pos, sorted(POS_TAGS))
        lemma, vs = encodable(lemma).strip(), vs and encodable(vs).strip()
        ask = partial(
            word_sketch, lemma=lemma, pos=pos, vs=vs, min_count=min_count, top=limit_of(top)
        )
        return self._query(
            lambda s: answer_on(workers, address, s, subcorpus_of(group, where), ask)
        )
