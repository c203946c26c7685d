"""The commands that ask a store."""

from pathlib import Path
from typing import Any

import click

import setphrase
from setphrase.cli import options
from setphrase.corpus.kinds import KINDS

_TABLE_ROWS = 50
_MEASURES = "count, pmi, npmi, weighted_mi, t, log_dice, g2, delta_p, delta_p_back"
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
@click.argument("phrase", metavar="QUERY...", nargs=-1, required=True)
@click.option("--by", metavar="FIELD", help="Count for each value of this field, such as group.")
@options.subcorpus
@options.rows
def count(
    store: str, phrase: tuple[str, ...], form: str | None, output: str | None, **filters: Any
) -> None:
    """Give the exact frequency and range of any phrase.

    A query is words, with * for a word or part of one ('play a * role', 'govern*'), a citation
    form, or CQL.
    """
    from setphrase.cli.output import write_rows

    write_rows(setphrase.Store(store).count(phrase, **filters), form, output)


@click.command()
@click.argument("store")
@options.top(_TABLE_ROWS)
@options.rows
def fields(store: str, top: int | None, form: str | None, output: str | None) -> None:
    """List the values that --where and --by can take, with their documents and words."""
    from setphrase.api.ranking import limit_of
    from setphrase.cli.output import row_limit, write_rows

    limit = limit_of(row_limit(top, _TABLE_ROWS, form, output))
    write_rows(setphrase.Store(store).fields()[:limit], form, output)


@click.command()
@click.argument("store")
@options.top(_TABLE_ROWS)
@click.option("--min-count", type=options.POSITIVE, help="[default: by the corpus's size]")
@click.option("--min-documents", type=options.POSITIVE, help="The least range.")
@click.option("--min-length", type=options.POSITIVE, help="In words.")
@click.option("--max-length", type=options.POSITIVE)
@click.option("--contains", metavar="WORD")
@_kinds
@click.option(
    "--sort",
    metavar="MEASURE",
    help=f"salience (the default), documents, dp, {_MEASURES}. With --vs: g2, log_ratio, range_g2.",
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
    if choose_format(form, output, options.ROW_FORMATS, "table") == "csv":
        table = table.add_column(2, "status", [[""] * len(table)])
    is_comparison = "vs_count" in table.column_names
    asked = [
        name
        for name in table.column_names
        if measure_key(name) == measure_key(filters["sort"] or "")
    ]
    shown = table.column_names[:-2] if is_comparison else [*_PHRASE_COLUMNS, *asked, "meaning"]
    write_rows(table, form, output, shown)


@click.command()
@click.argument("store")
@click.option("--length", type=int, default=4, help="In words.")
@click.option("--per-million", type=float, default=40, help="The least frequency.")
@click.option("--min-documents", type=options.POSITIVE, default=5, help="The least range.")
@click.option("--merge", is_flag=True, help="Join bundles that overlap in most of their uses.")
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
@click.argument("phrase", metavar="QUERY")
@click.option(
    "--sort",
    type=click.Choice(["document", "left", "right", "match", "time", "random"]),
    default="document",
)
@click.option("--width", type=int, default=50, help="Characters on each side.")
@click.option("--exact", is_flag=True, help="Without inflected and gapped uses.")
@click.option("--marked", is_flag=True, help="Only uses that the model marked.")
@click.option("--sentences", is_flag=True, help="Show whole sentences.")
@options.subcorpus
@options.top(_TABLE_ROWS)
@options.rows
def kwic(
    store: str, phrase: str, top: int | None, form: str | None, output: str | None, **filters: Any
) -> None:
    """Show a phrase's uses in context.

    A query is as for count.
    """
    from setphrase.cli.output import row_limit, write_rows

    limit = row_limit(top, _TABLE_ROWS, form, output)
    lines = setphrase.Store(store).kwic(phrase, top=limit, **filters)
    write_rows(lines, form, output, ["id", "left", "match", "right"])
    if top is None and len(lines) == limit:
        click.echo(f"These are the first {limit} lines. --top 0 shows all.", err=True)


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
@click.argument("word", metavar="QUERY")
@click.option("--window", type=int, default=5, help="How many words to each side.")
@click.option("--side", type=click.Choice(["both", "left", "right"]), default="both")
@options.top(_TABLE_ROWS)
@click.option("--min-count", type=options.POSITIVE, default=1)
@click.option("--sort", metavar="MEASURE", default="log_dice", help=f"weight, {_MEASURES}.")
@options.subcorpus
@options.rows
def collocates(
    store: str, word: str, top: int | None, form: str | None, output: str | None, **filters: Any
) -> None:
    """List the words that occur near a word or phrase."""
    from setphrase.cli.output import row_limit, write_rows

    limit = row_limit(top, _TABLE_ROWS, form, output)
    write_rows(setphrase.Store(store).collocates(word, top=limit, **filters), form, output)


@click.command()
@click.argument("store")
@click.option("--window", metavar="DURATION", help="[default: the latest tenth of the documents]")
@click.option("--at", metavar="TIME", help="Where the window ends.  [default: the latest document]")
@click.option("--min-documents", type=options.POSITIVE, default=5, help="In the window.")
@click.option("--alpha", type=click.FloatRange(0, 1), default=0.05, help="The greatest p.")
@options.subcorpus
@_kinds
@options.top(_TABLE_ROWS)
@options.rows
def trends(
    store: str, top: int | None, form: str | None, output: str | None, **filters: Any
) -> None:
    """List phrases that are new or rising against their own past."""
    from setphrase.cli.output import row_limit, write_rows

    limit = row_limit(top, _TABLE_ROWS, form, output)
    write_rows(setphrase.Store(store).trends(top=limit, **filters), form, output, _TREND_COLUMNS)
