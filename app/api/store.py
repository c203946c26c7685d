"""Questions to a store."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.bundles import Thresholds, compare_bundles, list_bundles
from setphrase.analysis.collocates import MAX_COLLOCATE_WINDOW, SIDES, collocates
from setphrase.analysis.concordance import MAX_CONTEXT, ORDERS, concordance
from setphrase.analysis.corpus import Corpus
from setphrase.analysis.frequencies import count_by_field, count_queries
from setphrase.analysis.keyness import check_comparable, compare
from setphrase.analysis.phrases.saved import default_min_count
from setphrase.analysis.phrases.selection import Selection, with_decisions, with_glosses
from setphrase.analysis.phrases.settings import list_settings
from setphrase.analysis.profile import profile
from setphrase.analysis.search.queries import finder_for, only_marked
from setphrase.analysis.sketch import word_sketch
from setphrase.analysis.subcorpus import Subcorpus, Where, check_field, list_fields, subcorpus_of
from setphrase.analysis.trends import MIN_DOCUMENTS, find_trends
from setphrase.api.executors import answer_on, inventory_on
from setphrase.api.ranking import limit_of, ranked
from setphrase.core.durations import Duration, seconds_in
from setphrase.core.errors import SetphraseError, check_choice
from setphrase.core.files import whole_file
from setphrase.core.paths import PathLike, locate
from setphrase.corpus.documents import ListedPhrase
from setphrase.corpus.languages import code_of
from setphrase.corpus.patterns import check_query_size
from setphrase.corpus.reading.times import AmbiguousDateError, parse_time
from setphrase.corpus.store.manifest import MAX_PHRASE_WORDS, WEIGHT_SCALE
from setphrase.corpus.store.snapshot import Snapshot, query
from setphrase.corpus.syntax import POS_TAGS
from setphrase.corpus.tokens.spelling import encodable


class Store:
    """A scanned corpus. Each answer is an Arrow table, from the latest commit.

    `group` and `where` narrow a question to some documents: where="level=B2", or {"level": "B2"}.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = locate(path)
        Snapshot.latest(self.path)

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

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

        return query(self.path, ask)

    def fields(self) -> pa.Table:
        """Each value of the group and of every other field, with its documents and words."""
        return query(self.path, list_fields)

    def phrases(
        self,
        *,
        top: int | None = None,
        min_count: int | None = None,
        sort: str | None = None,
        group: str | None = None,
        where: Where = None,
        vs: "Store | PathLike | None" = None,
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
            _decisions(lexicon),
        )
        if min_count is not None and min_count < 1:
            raise SetphraseError("The minimum count is at least 1.")
        ours, theirs = subcorpus_of(group, where), subcorpus_of(vs_group, vs_where)
        if vs is None and not theirs:
            table = query(
                self.path, lambda s: inventory_on(workers, address, s, min_count, ours, own)
            )
            table, sort = table.drop_columns("spellings"), sort or "salience"
        else:
            table = self._compared(
                ours, vs, theirs, lambda a, b: compare(a, ours, b, theirs, min_count, own)
            )
            sort = sort or "g2"
        if lexicon:
            table = with_decisions(table, decisions)
        language = Snapshot.latest(self.path).manifest.settings.language
        return with_glosses(ranked(selection.apply(table, decisions), sort, top), language)

    def bundles(
        self,
        length: int = 4,
        *,
        per_million: float = 40,
        min_documents: int = 5,
        group: str | None = None,
        where: Where = None,
        vs: "Store | PathLike | None" = None,
        vs_group: str | None = None,
        vs_where: Where = None,
        merge: bool = False,
        top: int | None = None,
        sort: str | None = None,
    ) -> pa.Table:
        """The classic list of lexical bundles: every `length` words above both thresholds.

        vs, vs_group, vs_where: as for `phrases`.
        merge: join bundles that overlap in most of their uses.
        """
        if not 2 <= length <= MAX_PHRASE_WORDS or not 0 <= per_million <= 1e6:
            raise SetphraseError(
                f"A bundle has 2 to {MAX_PHRASE_WORDS} words, "
                "and occurs 0 to 1,000,000 times per million."
            )
        thresholds = Thresholds(length, per_million, min_documents, merge)
        ours, theirs = subcorpus_of(group, where), subcorpus_of(vs_group, vs_where)
        if vs is None and not theirs:
            table = query(self.path, lambda s: list_bundles(Corpus(s, ours), thresholds))
            return ranked(table, sort or "count", top)

        def contrast(own: Snapshot, other: Snapshot) -> pa.Table:
            return compare_bundles(Corpus(own, ours), Corpus(other, theirs), thresholds)

        return ranked(self._compared(ours, vs, theirs, contrast), sort or "g2", top)

    def _compared(
        self,
        subcorpus: Subcorpus,
        vs: "Store | PathLike | None",
        vs_subcorpus: Subcorpus,
        ask: Callable[[Snapshot, Snapshot], pa.Table],
    ) -> pa.Table:
        other = vs.path if isinstance(vs, Store) else locate(vs or self.path)
        if other == self.path and vs_subcorpus and not subcorpus:
            raise SetphraseError("To compare two groups of a store, name both.")
        check_comparable(Snapshot.latest(self.path), Snapshot.latest(other))
        return query(self.path, lambda ours: query(other, lambda theirs: ask(ours, theirs)))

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

        return query(self.path, ask)

    def frames(
        self,
        length: int = 4,
        *,
        min_count: int | None = None,
        edges: bool = False,
        fillers: int | None = 10,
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

        return ranked(
            query(
                self.path, lambda s: answer_on(workers, address, s, subcorpus_of(group, where), ask)
            ),
            sort,
            top,
        )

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
        return query(
            self.path, lambda s: answer_on(workers, address, s, subcorpus_of(group, where), ask)
        )

    def profile(
        self,
        *,
        by: str = "document",
        reference: "Store | PathLike | None" = None,
        group: str | None = None,
        where: Where = None,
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

        return self._compared(subcorpus, reference, (), answer)

    def kwic(
        self,
        phrase: str,
        *,
        sort: str = "document",
        top: int | None = None,
        width: int = 50,
        exact: bool = False,
        marked: bool = False,
        sentences: bool = False,
        group: str | None = None,
        where: Where = None,
    ) -> pa.Table:
        """A line for each use, inflected and gapped ones too unless `exact`.

        width: characters of context on each side, unless it is whole `sentences`.
        marked: only the uses that the identifier marked.
        """
        check_choice("order", sort, ORDERS)
        if not 0 <= width <= MAX_CONTEXT:
            raise SetphraseError(f"A width is from 0 to {MAX_CONTEXT:,}, not {width}.")

        def lines(snapshot: Snapshot) -> pa.Table:
            corpus = Corpus(snapshot, subcorpus_of(group, where))
            finder = finder_for(corpus, phrase, exact=exact)
            finder = only_marked(finder) if marked else finder
            return concordance(corpus, finder, sort, limit_of(top), None if sentences else width)

        return query(self.path, lines)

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
        table = query(
            self.path,
            lambda s: find_trends(
                s, seconds, end, max(1, min_documents), alpha, subcorpus_of(group, where)
            ),
        )
        return Selection(kind=kind).apply(table)[: limit_of(top)]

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

        return query(self.path, summarise)

    def report(
        self, output: PathLike, *, title: str | None = None, lexicon: PathLike | None = None
    ) -> None:
        """Write one self-contained HTML page about the corpus and its phrases."""
        from setphrase.report.page import render_report

        decisions = _decisions(lexicon)
        page = query(self.path, lambda s: render_report(s, title or self.path.stem, decisions))
        with whole_file(locate(output)) as stream:
            stream.write(page.encode())

    def collocates(
        self,
        word: str,
        *,
        window: int = 5,
        side: str = "both",
        top: int | None = None,
        min_count: int = 1,
        sort: str = "log_dice",
        group: str | None = None,
        where: Where = None,
    ) -> pa.Table:
        """The words within `window` words of a word or phrase, in the same sentence."""
        check_choice("side", side, SIDES)
        if not 1 <= window <= MAX_COLLOCATE_WINDOW:
            raise SetphraseError(f"A window is from 1 to {MAX_COLLOCATE_WINDOW}, not {window}.")
        table = query(
            self.path,
            lambda s: collocates(Corpus(s, subcorpus_of(group, where)), word, window, side),
        )
        return ranked(table.filter(pc.greater_equal(table["count"], min_count)), sort, top)

    def embed(
        self,
        output: PathLike | None = None,
        *,
        method: str = "map",
        min_count: int | None = None,
        dimensions: int | None = None,
        seed: int | None = None,
    ) -> pa.Table:
        """A vector for each word and phrase, commonest first: by "map", "glove" or "particles".

        output: a .txt (word2vec), .parquet or .gexf file to write as well.
        seed: start afresh, and not from the last run.
        """
        from setphrase.api import embedding

        if output:
            embedding.check_output(locate(output), method, dimensions)
        space = query(
            self.path, lambda s: embedding.space_of(s, method, min_count, dimensions, seed)
        )
        if output:
            embedding.export(space, locate(output))
        return space.table()

    def neighbours(self, phrase: str, *, method: str = "glove", top: int | None = 20) -> pa.Table:
        """The nearest words and phrases: by cosine for GloVe, and by distance on a plane."""
        from setphrase.api import embedding

        return query(self.path, lambda s: embedding.neighbours(s, phrase, method, limit_of(top)))

    def words(self) -> pa.Table:
        """Every word with its count and range, commonest first."""
        return ranked(query(self.path, lambda snapshot: snapshot.counts("words")), "count", None)

    def ngrams(self) -> pa.Table:
        """Every n-gram of 2 to 8 words seen at least 5 times, commonest first, with none folded."""
        return ranked(
            query(self.path, lambda s: Corpus(s).ngrams(s.manifest.settings.ngram_floor)),
            "count",
            None,
        )

    def pairs(self) -> pa.Table:
        """How often `second` follows `first` in the store's window: raw, and weighted by 1/d."""
        table = query(self.path, lambda snapshot: snapshot.counts("pairs"))
        words = {name: table[name].cast(pa.string()) for name in ("first", "second")}
        weights = pc.divide(table["weight_2520"].cast(pa.float64()), WEIGHT_SCALE)
        table = pa.table({**words, "count": table["count"], "weight": weights})
        return table.sort_by([("first", "ascending"), ("second", "ascending")])

    def documents(self) -> pa.Table:
        columns = ["id", "text", "time", "group", "metadata"]
        return query(
            self.path, lambda s: s.read("documents", [g.name for g in s.manifest.segments], columns)
        )

    def spans(self) -> pa.Table:
        """What the identifier marked, each span with its document's id."""
        return query(self.path, Snapshot.spans).drop_columns(["document", "words"])


def _decisions(lexicon: PathLike | None) -> list[ListedPhrase]:
    if not lexicon:
        return []
    from setphrase.corpus.reading.phrase_lists import read_phrase_list

    return read_phrase_list(locate(lexicon))
