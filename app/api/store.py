"""Questions to a store."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from setphrase.api.arguments import PathLike, absolute
from setphrase.corpus.errors import SetphraseError
from setphrase.corpus.kinds import KINDS
from setphrase.corpus.store.manifest import WEIGHT_SCALE
from setphrase.corpus.store.snapshot import Snapshot, query
from setphrase.corpus.tokens.spelling import spell_out
from setphrase.models.counts.collocates import MAX_COLLOCATE_WINDOW, SIDES, collocates
from setphrase.models.counts.lookup import count_phrases
from setphrase.models.phrases.listing import HIDDEN_KINDS, default_min_count, list_phrases


class Store:
    """A scanned corpus. Each answer is an Arrow table, from the latest commit."""

    def __init__(self, path: PathLike) -> None:
        self.path = absolute(path)
        Snapshot.latest(self.path)

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def count(self, *phrases: str | Iterable[str]) -> pa.Table:
        """The exact frequency and range of each phrase. `*` is one open slot."""
        flat = [p for given in phrases for p in ([given] if isinstance(given, str) else given)]
        return query(self.path, lambda snapshot: count_phrases(snapshot, flat))

    def phrases(
        self,
        *,
        top: int | None = None,
        min_count: int | None = None,
        sort: str = "salience",
        kind: str | Iterable[str] | None = None,
    ) -> pa.Table:
        """The corpus's phrases, best first. Names and templates appear only if `kind` asks."""
        kinds = [kind] if isinstance(kind, str) else list(kind or ())
        for name in kinds:
            _check_choice("kind", name, (*KINDS, "all"))
        shown = KINDS if "all" in kinds else kinds or [k for k in KINDS if k not in HIDDEN_KINDS]
        if min_count is not None and min_count < 1:
            raise SetphraseError("The minimum count is at least 1.")
        table = query(self.path, lambda s: list_phrases(s, min_count or default_min_count(s.words)))
        table = _ranked(table.filter(pc.is_in(table["kind"], pa.array(shown))), sort, top)
        phrases = pa.array(map(spell_out, table["phrase"].to_pylist()), pa.string())
        return _ranked(table.set_column(0, "phrase", phrases), sort, None)

    def collocates(
        self,
        word: str,
        *,
        window: int = 5,
        side: str = "both",
        top: int | None = None,
        min_count: int = 1,
        sort: str = "log_dice",
    ) -> pa.Table:
        """The words within `window` words of a word or phrase, in the same sentence."""
        _check_choice("side", side, SIDES)
        if not 1 <= window <= MAX_COLLOCATE_WINDOW:
            raise SetphraseError(f"A window is from 1 to {MAX_COLLOCATE_WINDOW}, not {window}.")
        table = query(self.path, lambda snapshot: collocates(snapshot, word, window, side))
        return _ranked(table.filter(pc.greater_equal(table["count"], min_count)), sort, top)

    def words(self) -> pa.Table:
        """Every word with its count and range, commonest first."""
        return _ranked(query(self.path, lambda snapshot: snapshot.counts("words")), "count", None)

    def ngrams(self) -> pa.Table:
        """Every n-gram of 2 to 8 words seen at least 5 times, commonest first, with none folded."""
        return _ranked(query(self.path, lambda snapshot: snapshot.counts("ngrams")), "count", None)

    def pairs(self) -> pa.Table:
        """How often `second` follows `first` in the store's window: raw, and weighted by 1/d."""
        table = query(self.path, lambda snapshot: snapshot.counts("pairs"))
        words = {name: table[name].cast(pa.string()) for name in ("first", "second")}
        weights = pc.divide(table["weight_2520"].cast(pa.float64()), WEIGHT_SCALE)
        table = pa.table({**words, "count": table["count"], "weight": weights})
        return table.sort_by([("first", "ascending"), ("second", "ascending")])

    def documents(self) -> pa.Table:
        columns = ["id", "text", "time", "group"]
        return query(
            self.path, lambda s: s.read("documents", [g.name for g in s.manifest.segments], columns)
        )

    def spans(self) -> pa.Table:
        """What the identifier marked, each span with its document's id."""
        return query(self.path, Snapshot.spans).drop_columns(["document", "words"])


def _check_choice(what: str, value: str, choices: Iterable[str]) -> None:
    if value not in choices:
        raise SetphraseError(f"There is no {what} {value!r}. Choose from: {', '.join(choices)}.")


def _ranked(table: pa.Table, measure: str, top: int | None) -> pa.Table:
    """Highest first, and ties by the first column. `logDice`, `log-dice` and `log_dice` are one."""
    columns = {f.name.replace("_", ""): f.name for f in table.schema if f.type != pa.string()}
    column = columns.get(measure.lower().replace("_", "").replace("-", ""), measure)
    _check_choice("measure", column, columns.values())
    order = pc.sort_indices(table, [(column, "descending"), (table.column_names[0], "ascending")])
    return table.take(order[:top])
