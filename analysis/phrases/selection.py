"""Which rows of a phrase list a user wants to see."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from setphrase.core.errors import check_choice
from setphrase.corpus.documents import ListedPhrase
from setphrase.corpus.kinds import HIDDEN_KINDS, kinds_with
from setphrase.corpus.patterns import check_query_size
from setphrase.corpus.tokens.spelling import encodable, unify_lookalikes
from setphrase.models.identifier.folder import shipped_glosses

_OMISSIBLE = regex.compile(r" (?:an?|the|(?:some)?one's|someone|something)(?= )")


@dataclass(frozen=True, kw_only=True)
class Selection:
    # By default, all but the hidden ones; "all" is every kind.
    kind: str | Iterable[str] | None = None
    # In words as they are written.
    min_length: int = 1
    max_length: int | None = None
    min_documents: int = 0
    # A whole word, in the phrase or one of its variants.
    contains: str | None = None
    # Any part of them.
    search: str | None = None

    def _kinds(self, known: list[str]) -> Sequence[str]:
        kinds = [self.kind] if isinstance(self.kind, str) else list(self.kind or ())
        for name in kinds:
            check_choice("kind", name, (*known, "all"))
        return known if "all" in kinds else kinds or [k for k in known if k not in HIDDEN_KINDS]

    def apply(self, table: pa.Table, lexicon: Sequence[ListedPhrase] = ()) -> pa.Table:
        lengths = pc.count_substring(table["phrase"], " ").to_numpy() + 1
        ranges = [
            table[n].to_numpy() for n in ("documents", "vs_documents") if n in table.column_names
        ]
        table = table.filter(
            pc.is_in(
                table["kind"], pa.array(self._kinds(kinds_with(entry.kind for entry in lexicon)))
            ).to_numpy()
            & (lengths >= self.min_length)
            & (lengths <= (self.max_length or np.inf))
            & (np.max(ranges, axis=0) >= self.min_documents)
        )
        table = searched(table, self.search)
        if not self.contains:
            return table
        check_query_size(self.contains)
        word = regex.escape(unify_lookalikes(self.contains.strip()))
        pattern = regex.compile(rf"(?<!\w){word}(?!\w)", regex.IGNORECASE)
        texts = table.select([n for n in ("phrase", "variants") if n in table.column_names])
        holds = [
            any(map(pattern.search, [row["phrase"], *(v["text"] for v in row.get("variants", ()))]))
            for row in texts.to_pylist()
        ]
        return table.filter(pa.array(holds, pa.bool_()))


def searched(table: pa.Table, text: str | None, column: str = "phrase") -> pa.Table:
    """The rows that have this text, in either letter case, in the column or in a variant."""
    check_query_size(text := unify_lookalikes(encodable(text or "").strip()))
    if not text:
        return table
    has_text = np.array(pc.match_substring(table[column], text, ignore_case=True), bool)
    if "variants" in table.column_names:
        variants = table["variants"].combine_chunks()
        found = pc.match_substring(variants.flatten().field("text"), text, ignore_case=True)
        has_text[pc.list_parent_indices(variants).filter(found).to_numpy()] = True
    return table.filter(has_text)


def decisions_on(
    phrases: Iterable[str], lexicon: Sequence[ListedPhrase]
) -> list[ListedPhrase | None]:
    """An entry needn't have a row's articles or placeholders: "make effort" is "make an effort"."""
    # Of entries for one phrase, a rejection counts, and then one that has a kind.
    ordered = sorted(lexicon, key=lambda entry: (entry.is_rejected, bool(entry.kind)))
    entries = {entry.phrase.lower(): entry for entry in ordered}
    return [entries.get(p) or entries.get(_OMISSIBLE.sub("", p)) for p in map(str.lower, phrases)]


def with_decisions(table: pa.Table, lexicon: Sequence[ListedPhrase]) -> pa.Table:
    """Without the rows that the lexicon rejects, and with the kinds that it gives."""
    if not lexicon:
        return table
    own = decisions_on(table["phrase"].to_pylist(), lexicon)
    kinds = pa.array([entry and entry.kind for entry in own], pa.string())
    table = table.set_column(
        table.column_names.index("kind"), "kind", pc.coalesce(kinds, table["kind"])
    )
    return table.filter(pa.array([not (entry and entry.is_rejected) for entry in own], pa.bool_()))


def with_glosses(table: pa.Table, language: str) -> pa.Table:
    """With the `function` and `meaning` that the phrasicon gives a row."""
    glosses = shipped_glosses(language)
    rows = [glosses.get(phrase.lower(), (None, None)) for phrase in table["phrase"].to_pylist()]
    for at, name in enumerate(("function", "meaning")):
        table = table.append_column(name, pa.array([row[at] for row in rows], pa.string()))
    return table
