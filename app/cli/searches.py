"""The commands that find a query's uses."""

from typing import Any

import click

import setphrase
from setphrase.cli import options

_TABLE_ROWS = 50
_window = options.together(
    click.option("--window", type=int, default=5, help="How many words to each side."),
    click.option("--side", type=click.Choice(["both", "left", "right"]), default="both"),
)
_near = options.together(
    click.option("--near", metavar="WORD", help="Only uses with this word in their window."),
    _window,
)


def _lookup(*, exact: bool) -> options.Decorator:
    return options.together(
        click.option(
            "--exact/--no-exact", default=exact, help="Without inflected and gapped uses."
        ),
        click.option("--listed", is_flag=True, help="The uses that its row in `phrases` counts."),
        click.option("--marked", is_flag=True, help="Only uses that the model marked."),
        click.option("--whole-words", is_flag=True, help="As `bundles` counts them."),
        click.option("--only", metavar="BY=VALUE", help="The uses in a row of `distribution`."),
        click.option("--relation", metavar="NAME", help="The uses in a row of a lemma's `sketch`."),
        click.option("--collocate", metavar="LEMMA", help="With --relation."),
        click.option("--pos", metavar="TAG", help="With --relation."),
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
@click.argument("phrase", metavar="QUERY")
@click.option(
    "--sort",
    type=click.Choice(["document", "left", "right", "match", "time", "random"]),
    default="document",
)
@click.option("--width", type=int, default=50, help="Characters on each side.")
@click.option("--sentences", is_flag=True, help="Show whole sentences.")
@click.option("--sample", type=options.POSITIVE, help="Only so many lines, drawn at random.")
@_lookup(exact=False)
@_near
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
@click.argument("phrase", metavar="QUERY")
@click.option("--by", default="position", help="position, form, time, group or another field.")
@_lookup(exact=False)
@_near
@options.subcorpus
@options.rows
def distribution(
    store: str, phrase: str, form: str | None, output: str | None, **filters: Any
) -> None:
    """Count a phrase's uses along the corpus, over time, or by form or field."""
    from setphrase.cli.output import write_rows

    write_rows(setphrase.Store(store).distribution(phrase, **filters), form, output)


@click.command()
@click.argument("store")
@click.argument("word", metavar="QUERY")
@_window
@_lookup(exact=True)
@options.top(_TABLE_ROWS)
@click.option("--min-count", type=options.POSITIVE, default=1)
@click.option("--sort", metavar="MEASURE", default="log_dice", help=f"weight, {options.MEASURES}.")
@options.subcorpus
@options.rows
def collocates(
    store: str, word: str, top: int | None, form: str | None, output: str | None, **filters: Any
) -> None:
    """List the words that occur near a word or phrase."""
    from setphrase.cli.output import row_limit, write_rows

    limit = row_limit(top, _TABLE_ROWS, form, output)
    write_rows(setphrase.Store(store).collocates(word, top=limit, **filters), form, output)
