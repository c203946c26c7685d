"""Lists of a store's phrases, bundles, frames and trends."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import pyarrow as pa

from setphrase.analysis.bundles import Thresholds, compare_bundles, list_bundles
from setphrase.analysis.corpus import Corpus
from setphrase.analysis.keyness import compare
from setphrase.analysis.phrases.saved import default_min_count
from setphrase.analysis.phrases.selection import Selection, searched, with_decisions, with_glosses
from setphrase.analysis.phrases.settings import list_settings
from setphrase.analysis.subcorpus import Subcorpus, Where, subcorpus_of
from setphrase.analysis.trends import MIN_DOCUMENTS, find_trends
from setphrase.api.executors import answer_on, inventory_on
from setphrase.api.ranking import limit_of, ranked
from setphrase.api.store.base import StoreBase, decisions_in
from setphrase.core.durations import Duration, seconds_in
from setphrase.core.errors import SetphraseError
from setphrase.core.paths import PathLike
from setphrase.corpus.reading.times import AmbiguousDateError, parse_time
from setphrase.corpus.store.manifest import MAX_PHRASE_WORDS
from setphrase.corpus.store.snapshot import Snapshot


class Lists(StoreBase):
    def phrases(
        self,
        *,
        top: int | None = None,
        min_count: int | None = None,
        sort: str | None = None,
        group: str | None = None,
        where: Where = None,
        vs: StoreBase | PathLike | None = None,
        vs_group: str | None = None,
        vs_where: Where = None,
        lexicon: PathLike | None = None,
        settings: Mapping[str, Any] | None = None,
        workers: int | None = None,
        address: str | None = None,
        **filters: Any,
    ) -> pa.Table:
        """The corpus's phrases, best first, or those that set it apart from another.

        vs, vs_group, vs_where: compare with another store, or with some documents of either.
        lexicon: leave out what it rejects, and take its kinds.
        settings: other values for the fields of `ListSettings`.
        workers, address: where the list is made if the store doesn't have it yet; as for `scan`.
        filters: the fields of `Selection`, such as `kind` and `contains`.
        """
        selection, own, decisions = (
            Selection(**filters),
            list_settings(settings),
            decisions_in(lexicon),
        )
        if min_count is not None and min_count < 1:
            raise SetphraseError("The minimum count is at least 1.")
        ours, theirs = subcorpus_of(group, where), subcorpus_of(vs_group, vs_where)
        if vs is None and not theirs:
            table = self._query(lambda s: inventory_on(workers, address, s, min_count, ours, own))
            table, sort = table.drop_columns("spellings"), sort or "salience"
        else:
            table = self._compared(
                self._rival(vs, ours, theirs),
                ("compare", ours, theirs, min_count, own),
                lambda a, b: compare(a, ours, b, theirs, min_count, own),
            )
            sort = sort or "g2"
        table = selection.apply(with_decisions(table, decisions), decisions)
        return with_glosses(ranked(table, sort, top), self._language())

    def bundles(
        self,
        length: int = 4,
        *,
        per_million: float = 40,
        min_documents: int = 5,
        group: str | None = None,
        where: Where = None,
        vs: StoreBase | PathLike | None = None,
        vs_group: str | None = None,
        vs_where: Where = None,
        merge: bool = False,
        search: str | None = None,
        top: int | None = None,
        sort: str | None = None,
    ) -> pa.Table:
        """The classic list of lexical bundles: every `length` words above both thresholds.

        vs, vs_group, vs_where: as for `phrases`.
        merge: join bundles that overlap in most of their uses.
        search: only those that have this text.
        """
        if not 2 <= length <= MAX_PHRASE_WORDS or not 0 <= per_million <= 1e6:
            raise SetphraseError(
                f"A bundle has 2 to {MAX_PHRASE_WORDS} words, "
                "and occurs 0 to 1,000,000 times per million."
            )
        thresholds = Thresholds(length, per_million, min_documents, merge)
        ours, theirs = subcorpus_of(group, where), subcorpus_of(vs_group, vs_where)
        if vs is None and not theirs:
            table = self._remembered(
                (thresholds, ours), lambda s: list_bundles(Corpus(s, ours), thresholds)
            )
            return ranked(searched(table, search), sort or "count", top)

        def contrast(own: Snapshot, other: Snapshot) -> pa.Table:
            return compare_bundles(Corpus(own, ours), Corpus(other, theirs), thresholds)

        table = self._compared(self._rival(vs, ours, theirs), (thresholds, ours, theirs), contrast)
        return ranked(searched(table, search), sort or "g2", top)

    def explain(
        self,
        phrase: str,
        *,
        min_count: int | None = None,
        group: str | None = None,
        where: Where = None,
        settings: Mapping[str, Any] | None = None,
    ) -> pa.Table:
        """Why `phrases` does or doesn't list it: a row for each test."""
        from setphrase.analysis.phrases.explanation import explain

        def ask(snapshot: Snapshot) -> pa.Table:
            corpus = Corpus(snapshot, subcorpus_of(group, where))
            least = min_count or default_min_count(corpus.words)
            return explain(corpus, phrase, least, list_settings(settings))

        return self._query(ask)

    def frames(
        self,
        length: int = 4,
        *,
        min_count: int | None = None,
        edges: bool = False,
        fillers: int | None = 10,
        search: str | None = None,
        group: str | None = None,
        where: Where = None,
        top: int | None = None,
        sort: str = "count",
        workers: int | None = None,
        address: str | None = None,
    ) -> pa.Table:
        """Every run of `length` words with one open slot that several words fill.

        edges: also those whose slot is the first word or the last.
        fillers: how many of each frame's to list; 0 is all.
        """
        from setphrase.analysis.phrase_frames import list_frames

        if not 3 - edges <= length <= MAX_PHRASE_WORDS:
            raise SetphraseError(f"A frame has 3 to {MAX_PHRASE_WORDS} words, or 2 with --edges.")
        slots, shown = range(1 - edges, length - 1 + edges), limit_of(fillers)

        def ask(corpus: Corpus) -> pa.Table:
            return list_frames(
                corpus, length, slots, min_count or default_min_count(corpus.words), shown
            )

        subcorpus = subcorpus_of(group, where)
        table = self._remembered(
            ("frames", length, edges, min_count, shown, subcorpus),
            lambda s: answer_on(workers, address, s, subcorpus, ask),
        )
        return ranked(searched(table, search), sort, top)

    def trends(
        self,
        *,
        window: Duration | None = None,
        at: datetime | str | None = None,
        min_documents: int = MIN_DOCUMENTS,
        alpha: float = 0.05,
        kind: str | Iterable[str] | None = None,
        group: str | None = None,
        where: Where = None,
        lexicon: PathLike | None = None,
        sort: str | None = None,
        top: int | None = None,
    ) -> pa.Table:
        """Phrases that are new or rising in a recent window against all before it, strongest first.

        window: such as "1h"; by default, the latest tenth of the documents.
        at: where the window ends.
        """
        try:
            end = parse_time(at)
        except (ValueError, AmbiguousDateError) as error:
            raise SetphraseError(f"{at!r} is not a time such as 2024-03-01T12:00.") from error
        seconds = seconds_in(window) if window else None
        terms = seconds, end, max(1, min_documents), alpha, subcorpus_of(group, where)
        table = self._remembered(("trends", terms), lambda s: find_trends(s, *terms))
        decisions = decisions_in(lexicon)
        table = Selection(kind=kind).apply(with_decisions(table, decisions), decisions)
        return ranked(table, sort, top)

    def _rival(
        self, vs: StoreBase | PathLike | None, ours: Subcorpus, theirs: Subcorpus
    ) -> StoreBase:
        other = self._other(vs)
        if other.path == self.path and theirs and not ours:
            raise SetphraseError("To compare two groups of a store, name both.")
        return other
