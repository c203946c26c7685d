"""The report: the explorer's page with its answers embedded, bounded in size."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.bins import Bins, bins_of
from setphrase.analysis.bundles import Thresholds, list_bundles
from setphrase.analysis.contents import add_listed, list_documents, spans_of
from setphrase.analysis.corpus import Corpus
from setphrase.analysis.embeddings.terms import default_min_count
from setphrase.analysis.embeddings.views import convergence_table, map_table
from setphrase.analysis.embeddings.word_map import map_of
from setphrase.analysis.memory import CachedSnapshot, Memory
from setphrase.analysis.names import names_of, short_names
from setphrase.analysis.overview import overview_of
from setphrase.analysis.phrases.saved import inventory_of
from setphrase.analysis.phrases.selection import with_decisions, with_glosses
from setphrase.analysis.profile import profile
from setphrase.analysis.trends import NoBaselineError, find_trends
from setphrase.corpus.documents import ListedPhrase
from setphrase.corpus.patterns import spellings_of
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.report.evidence import evidence_for
from setphrase.report.page import kinds_for, render_page

_ROWS, _BUNDLES, _POINTS, _DOCUMENTS = 20_000, 1000, 10_000, 20_000
_PHRASE_LINES, _BUNDLE_LINES, _POINT_LINES = 60_000, 5000, 30_000
_CHARACTERS, _CACHED_BYTES = 8_000_000, 2**28
_FIELDS, _FIELD_VALUES, _VARIANTS = 8, 200, 12
# A larger store gets no trends or profiles, and a convergence plot only if it keeps particles.
_QUICK_WORDS = 3_000_000
_PHRASE_COLUMNS = (
    *("phrase", "kind", "count", "independent", "marked", "per_million", "documents", "dp"),
    *("salience", "npmi", "log_dice", "g2", "function", "meaning", "variants", "fillers"),
)


def render_report(snapshot: Snapshot, title: str, decisions: Sequence[ListedPhrase]) -> str:
    snapshot = CachedSnapshot(snapshot.path, snapshot.manifest, memory=Memory(_CACHED_BYTES))
    corpus = Corpus(snapshot)
    status, is_quick = overview_of(corpus), corpus.words <= _QUICK_WORDS
    fields = [f for f in status["fields"] if 1 < f["size"] <= _FIELD_VALUES][:_FIELDS]
    bins = {"position": bins_of(corpus, "position")}
    bins |= {"time": bins_of(corpus, "time")} if status["has_times"] else {}
    # In capitals, a field can't be taken for the distribution of the same name.
    bins |= {f["name"].upper(): bins_of(corpus, f["name"].upper()) for f in fields}
    for field in fields:
        field["values"] = short_names(pa.array(field["values"])).to_pylist()
    inventory = with_decisions(inventory_of(snapshot), decisions)
    phrases = with_glosses(_best(inventory), corpus.language)
    contents, documents = _documents(corpus, decisions)
    tables = {
        "phrases": _phrases(corpus, phrases, list(bins.values())),
        "bundles": _bundles(corpus, list(bins.values())),
        "contents": _packed(contents) | {"total": corpus.documents},
        "map": _points(corpus, decisions, inventory, phrases),
    }
    tables["phrases"]["kinds"] = dict(
        row.values() for row in inventory["kind"].value_counts().to_pylist()
    )
    if is_quick or snapshot.manifest.particles:
        tables["convergence"] = _packed(convergence_table(snapshot))
    if is_quick and status["has_times"]:
        with suppress(NoBaselineError):
            tables["trends"] = _packed(with_decisions(find_trends(snapshot), decisions))
    if is_quick and status["has_spans"]:
        rows = profile(corpus, None, None).drop_columns("id")
        rows = rows.filter(pc.is_in(rows["number"], contents["number"]))
        tables["profile"] = _packed(rows) | {"total": corpus.documents}
    status |= {
        "title": title,
        "store": snapshot.path.name,
        "fields": fields,
        "kinds": kinds_for(entry.kind for entry in decisions),
        "others": [],
    }
    quoted = {
        line[4] for t in tables.values() for e in t.get("evidence", ()) if e for line in e["lines"]
    }
    numbers = np.array(sorted(quoted), np.int64)
    names = zip(map(str, numbers), names_of(snapshot).take(numbers - 1).to_pylist(), strict=True)
    data = {
        "status": status,
        "tables": tables,
        "bins": {by: _bin_rows(own) for by, own in bins.items()},
        "names": dict(names),
        "documents": documents,
    }
    return render_page(data)[0]


def _packed(table: pa.Table) -> dict[str, Any]:
    """By column, which is smaller."""
    columns = {
        name: (pc.round(own, 4) if own.type == pa.float64() and name != "p" else own).to_pylist()
        for name, own in zip(table.column_names, table.columns, strict=True)
    }
    return {"total": len(table), "columns": columns}


def _without_paths(table: pa.Table, names: Sequence[str]) -> pa.Table:
    for name in names:
        own = table[name].combine_chunks()
        short = pc.if_else(own.is_valid(), short_names(own), own)
        table = table.set_column(table.column_names.index(name), name, short)
    return table


def _bin_rows(bins: Bins) -> list[dict[str, Any]]:
    """With how many documents each holds."""
    rows = _without_paths(bins.rows, ["value"])
    if bins.of_documents is not None:
        places = np.concatenate(bins.of_documents) + 1
        rows = rows.append_column(
            "size", pa.array(np.bincount(places, minlength=len(rows) + 1)[1:])
        )
    return list(rows.to_pylist())


def _best(inventory: pa.Table) -> pa.Table:
    """The most salient, of each kind in turn, and the commonest."""
    ranked = inventory.sort_by([("salience", "descending"), ("phrase", "ascending")])
    is_favoured = np.zeros(len(ranked), bool)
    is_favoured[np.argsort(-ranked["count"].to_numpy(), kind="stable")[: _ROWS // 10]] = True
    for kind in ranked["kind"].unique():
        is_favoured[np.flatnonzero(pc.equal(ranked["kind"], kind))[: _ROWS // 40]] = True
    return ranked.take(np.sort(np.argsort(~is_favoured, kind="stable")[:_ROWS]))


def _phrases(corpus: Corpus, table: pa.Table, bins: list[Bins]) -> dict[str, Any]:
    packed = _packed(table.select(_PHRASE_COLUMNS))
    columns = packed["columns"]
    columns["variants"] = [variants[:_VARIANTS] for variants in columns["variants"]]
    spellings = table["spellings"].to_pylist()
    evidence = evidence_for(corpus, spellings, columns["count"], _PHRASE_LINES, bins)
    return packed | {"evidence": evidence}


def _bundles(corpus: Corpus, bins: list[Bins]) -> dict[str, Any]:
    table = list_bundles(corpus, Thresholds(4, 40, 5, merge=False))
    packed = _packed(table.sort_by([("count", "descending"), ("phrase", "ascending")])[:_BUNDLES])
    phrases, counts = (packed["columns"][name] for name in ("phrase", "count"))
    spellings = [spellings_of(phrase, corpus.language) for phrase in phrases]
    evidence = evidence_for(corpus, spellings, counts, _BUNDLE_LINES, bins, whole_words=True)
    return packed | {"total": len(table), "evidence": evidence}


def _points(
    corpus: Corpus, decisions: Sequence[ListedPhrase], inventory: pa.Table, phrases: pa.Table
) -> dict[str, Any]:
    """A point that is a row of the phrase list has its evidence there."""
    space = map_of(corpus.snapshot, default_min_count(corpus.snapshot))
    packed = _packed(with_decisions(map_table(space.commonest(size=_POINTS)), decisions))
    spellings = dict(
        zip(*inventory.select(["phrase", "spellings"]).to_pydict().values(), strict=True)
    )
    held = set(phrases["phrase"].to_pylist())
    names, counts = (packed["columns"][name] for name in ("phrase", "count"))
    wanted = [[] if name in held else spellings.get(name, [name]) for name in names]
    counts = [count * bool(own) for count, own in zip(counts, wanted, strict=True)]
    evidence = evidence_for(corpus, wanted, counts, _POINT_LINES)
    return packed | {"total": len(space.phrases), "evidence": evidence}


def _documents(
    corpus: Corpus, decisions: Sequence[ListedPhrase]
) -> tuple[pa.Table, dict[str, Any]]:
    """Their list, and by number those that are held whole: all, or some from across the corpus."""
    table = list_documents(corpus).drop_columns("id")
    random, room = np.random.default_rng(0), _CHARACTERS
    listed = np.sort(random.permutation(len(table))[:_DOCUMENTS]) + 1
    table = table.take(listed - 1)
    table = _without_paths(table, [f.name for f in table.schema if f.type == pa.string()][1:])
    texts = [part.documents(np.arange(len(part.rows)), ["text"])[0] for part in corpus.parts]
    sizes = np.concatenate([np.zeros(1, int), *(pc.utf8_length(t).to_numpy() for t in texts)])
    is_held = np.zeros(len(sizes), bool)
    for number in random.permutation(listed).tolist():
        if sizes[number] <= room:
            is_held[number], room = True, room - sizes[number]
    records = {}
    for part, own in zip(corpus.parts, texts, strict=True):
        chosen = np.flatnonzero(is_held[part.numbers(np.arange(len(part.rows)))])
        columns = (
            part.numbers(chosen),
            own.take(chosen).to_pylist(),
            spans_of(part, chosen, decisions),
        )
        for number, text, spans in zip(*columns, strict=True):
            records[str(number)] = {"text": text, "spans": spans}
    add_listed(list(records.values()), decisions, corpus.snapshot)
    for record in records.values():
        record["spans"] = [
            [span["parts"], span["phrase"], span["kind"], round(span["score"], 2)]
            for span in record["spans"]
        ]
    return table, records
