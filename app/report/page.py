"""One HTML page that holds its data, scripts and styles, and may fetch nothing."""

import base64
import gzip
import html
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.corpus import Corpus
from setphrase.analysis.phrases.saved import inventory_of
from setphrase.analysis.phrases.selection import with_decisions, with_glosses
from setphrase.analysis.uses import Spellings
from setphrase.corpus.documents import ListedPhrase
from setphrase.corpus.kinds import HIDDEN_KINDS, kinds_with
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.report.evidence import evidence_for, timeline_of
from setphrase.report.highlight import LEGEND, STYLE, colour_of, style_of
from setphrase.report.map_view import convergence_of, map_points
from setphrase.report.samples import sample_documents

# The best rows of the default list, and besides those the best of each kind.
_BEST_ROWS, _ROWS_OF_A_KIND = 1200, 100
_ALL_LINES, _MOST_LINES = 20_000, 100
_LISTED_VARIANTS, _LONGEST_PHRASE = 12, 300
_NUMBERS = ("count", "independent", "per_million", "documents", "dp", "npmi", "log_dice", "g2")
_SCRIPTS = ("elements.js", "plots.js", "phrases.js", "map.js", "main.js")


def render_report(snapshot: Snapshot, title: str, decisions: Sequence[ListedPhrase]) -> str:
    corpus = Corpus(snapshot)
    whole = inventory_of(snapshot)
    inventory = with_decisions(whole, decisions)
    spellings = dict(zip(whole["phrase"].to_pylist(), whole["spellings"].to_pylist(), strict=True))
    shown, timeline = _best(with_glosses(inventory, corpus.language)), timeline_of(corpus)
    evidence = evidence_for(
        corpus,
        Spellings([row["spellings"] for row in shown]),
        timeline,
        min(_MOST_LINES, _ALL_LINES // max(1, len(shown))),
    )
    totals = {row["values"]: row["counts"] for row in inventory["kind"].value_counts().to_pylist()}
    data = {
        "facts": {
            "documents": corpus.documents,
            "words": corpus.words,
            "copies of documents": corpus.copies,
            "phrases": len(inventory),
        },
        "kinds": [
            {"name": k, "rows": totals[k], "hidden": k in HIDDEN_KINDS, "colour": colour_of(k)}
            for k in kinds_with(totals)
            if k in totals
        ],
        "phrases": [_row(row) | more for row, more in zip(shown, evidence, strict=True)],
        "points": map_points(corpus, spellings, spellings.keys() - inventory["phrase"].to_pylist()),
        "convergence": convergence_of(snapshot),
        "timeline": timeline and {"starts": timeline.starts, "words": timeline.words.tolist()},
    }
    assets = files("setphrase.report") / "assets"
    plotly = (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
    samples = sample_documents(corpus)
    return Template((assets / "page.html").read_text("utf-8")).substitute(
        title=html.escape(title),
        style=STYLE + style_of(totals) + (assets / "page.css").read_text("utf-8"),
        samples=LEGEND + samples if samples else "<p>This store has no labelled documents.</p>",
        # No text can then close the element that holds it.
        data=orjson.dumps(data).decode().replace("<", "\\u003c"),
        plotly=base64.b64encode(gzip.compress(plotly, 4, mtime=0)).decode(),
        script="\n".join((assets / name).read_text("utf-8") for name in _SCRIPTS),
    )


def _best(inventory: pa.Table) -> list[dict[str, Any]]:
    ranked = inventory.sort_by([("salience", "descending"), ("phrase", "ascending")])
    is_shown = pc.invert(pc.is_in(ranked["kind"], pa.array(HIDDEN_KINDS)))
    places = set(pc.indices_nonzero(is_shown)[:_BEST_ROWS].to_pylist())
    for kind in kinds_with(ranked["kind"].unique().to_pylist()):
        places.update(pc.indices_nonzero(pc.equal(ranked["kind"], kind))[:_ROWS_OF_A_KIND].tolist())
    rows: list[dict[str, Any]] = ranked.take(pa.array(sorted(places), pa.int64())).to_pylist()
    return rows


def _row(row: dict[str, Any]) -> dict[str, Any]:
    return {
        "phrase": row["phrase"][:_LONGEST_PHRASE],
        **{name: row[name] for name in ("kind", "meaning")},
        **{name: round(row[name], 2) for name in (*_NUMBERS, "salience")},
        **{
            name: [[v["text"][:_LONGEST_PHRASE], v["count"]] for v in row[name][:_LISTED_VARIANTS]]
            for name in ("variants", "fillers")
            if row[name]
        },
    }
