"""The commands that list a store's phrases."""

from pathlib import Path
from typing import Any

import click

import setphrase
from setphrase.cli import options
from setphrase.corpus.kinds import KINDS

_TABLE_ROWS = 50
_PHRASE_COLUMNS = ("phrase", "kind", "count", "independent", "per_million", "documents", "dp")
_TREND_COLUMNS = (
    "phrase",
    "trend",
    "first_seen",
    "documents",
    "per_million",
    "baseline_per_million",
    "p",
)
_kinds = click.option(
    "--kind",
    metavar="KIND",
    multiple=True,
    help=f"{', '.join(KINDS)}, a lexicon's own, or all. Repeat for several.  "
    "[default: all but names, templates and boilerplate]",
)
_vs = options.together(
    click.option(
        "--vs", metavar="OTHER_STORE", help="List what sets this corpus apart from another."
    ),
    click.option("--vs-group", metavar="NAME", help="Compare with this group."),
    click.option(
        "--vs-where", metavar="FIELD=VALUE", multiple=True, help="Compare with these documents."
    ),
)


@click.command()
@click.argument("store")
@options.top(_TABLE_ROWS)
@click.option("--min-count", type=options.POSITIVE, help="[default: by the corpus's size]")
@click.option("--min-documents", type=options.POSITIVE, help="The least range.")
@click.option("--min-length", type=options.POSITIVE, help="In words.")
@click.option("--max-length", type=options.POSITIVE)
@click.option("--contains", metavar="WORD")
@options.search
@_kinds
@click.option(
    "--sort",
    metavar="MEASURE",
    help=f"salience (the default), documents, dp, {options.MEASURES}. "
    "With --vs: g2, log_ratio, range_g2.",
)
@options.subcorpus
@_vs
@options.lexicon
@click.option("--explain", metavar="PHRASE", help="Say why this is or isn't listed.")
@click.option(
    "--set",
    "changes",
    multiple=True,
    metavar="NAME=VALUE",
    help="Change a threshold of the list. Repeat for several.",
)
@options.executor
@options.rows
def phrases(
    store: str,
    explain: str | None,
    changes: tuple[str, ...],
    top: int | None,
    form: str | None,
    output: str | None,
    **filters: Any,
) -> None:
    """List a corpus's phrases, best first.

    The CSV can be edited and passed back as --lexicon.
    """
    from setphrase.api.exports import with_status
    from setphrase.api.ranking import measure_key
    from setphrase.cli.output import choose_format, row_limit, write_rows

    limit = row_limit(top, _TABLE_ROWS, form, output)
    filters["settings"] = dict(change.partition("=")[::2] for change in changes)
    if explain is not None:
        wanted = {name: filters[name] for name in ("min_count", "group", "where", "settings")}
        write_rows(setphrase.Store(store).explain(explain, **wanted), form, output)
        return
    if (
        output
        and filters["lexicon"]
        and Path(output).resolve() == Path(filters["lexicon"]).resolve()
    ):
        raise click.UsageError(f"{output} holds your decisions. Write somewhere else.")
    table = setphrase.Store(store).phrases(top=limit, **options.given(**filters))
    if choose_format(form, output, options.ROW_FORMATS, "table") in ("csv", "xlsx"):
        table = with_status(table)
    is_comparison = "vs_count" in table.column_names
    asked = [
        name
        for name in table.column_names
        if measure_key(name) == measure_key((filters["sort"] or "").partition(":")[0])
    ]
    shown = table.column_names[:-2] if is_comparison else [*_PHRASE_COLUMNS, *asked, "meaning"]
    write_rows(table, form, output, shown)


@click.command()
@click.argument("store")
@click.option("--length", type=int, default=4, help="In words.")
@click.option("--per-million", type=float, default=40, help="The least frequency.")
@click.option("--min-documents", type=options.POSITIVE, default=5, help="The least range.")
@click.option("--merge", is_flag=True, help="Join bundles that overlap in most of their uses.")
@options.search
@click.option(
    "--sort",
    metavar="MEASURE",
    help="count (the default), documents, dp. With --vs: g2, log_ratio, range_g2.",
)
@options.subcorpus
@_vs
@options.top(_TABLE_ROWS)
@options.rows
def bundles(
    store: str, top: int | None, form: str | None, output: str | None, **filters: Any
) -> None:
    """List classic lexical bundles, with their structure and function."""
    from setphrase.cli.output import row_limit, write_rows

    limit = row_limit(top, _TABLE_ROWS, form, output)
    write_rows(setphrase.Store(store).bundles(top=limit, **filters), form, output)


@click.command()
@click.argument("store")
@click.option("-o", "--output", metavar="FILE.html", required=True)
@click.option("--title", help="[default: the store's name]")
@options.lexicon
def report(store: str, output: str, **settings: Any) -> None:
    """Write one HTML page about a corpus, which works offline."""
    setphrase.Store(store).report(output, **settings)


@click.command()
@click.argument("store")
@click.option("--window", metavar="DURATION", help="[default: the latest tenth of the documents]")
@click.option("--at", metavar="TIME", help="Where the window ends.  [default: the latest document]")
@click.option("--min-documents", type=options.POSITIVE, default=5, help="In the window.")
@click.option("--alpha", type=click.FloatRange(0, 1), default=0.05, help="The greatest p.")
@options.subcorpus
@_kinds
@options.lexicon
@options.sort
@options.top(_TABLE_ROWS)
@options.rows
def trends(
    store: str, top: int | None, form: str | None, output: str | None, **filters: Any
) -> None:
    """List phrases that are new or rising against their own past."""
    from setphrase.cli.output import row_limit, write_rows

    limit = row_limit(top, _TABLE_ROWS, form, output)
    write_rows(setphrase.Store(store).trends(top=limit, **filters), form, output, _TREND_COLUMNS)
