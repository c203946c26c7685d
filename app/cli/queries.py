"""The commands that ask a store."""

from typing import TYPE_CHECKING, Any

import click

from setphrase.cli import options, startup
from setphrase.corpus.kinds import KINDS

if TYPE_CHECKING:
    from setphrase.api.store import Store

_TABLE_ROWS = 50
_MEASURES = "count, pmi, npmi, weighted_mi, t, log_dice, g2, delta_p, delta_p_back"


def _open(path: str) -> "Store":
    startup.start_arrow()
    from setphrase.api.store import Store

    return Store(path)


@click.command()
@click.argument("store")
@click.argument("phrase", nargs=-1, required=True)
@options.rows
def count(store: str, phrase: tuple[str, ...], form: str | None, output: str | None) -> None:
    """Give the exact frequency and range of any phrase.

    A * is one open slot: 'play a * role'.
    """
    from setphrase.cli.output import write_rows

    write_rows(_open(store).count(phrase), form, output)


@click.command()
@click.argument("store")
@options.top(_TABLE_ROWS)
@click.option("--min-count", type=options.POSITIVE, help="[default: by the corpus's size]")
@click.option("--sort", metavar="MEASURE", help=f"salience (the default), documents, {_MEASURES}.")
@click.option(
    "--kind",
    type=click.Choice([*KINDS, "all"]),
    multiple=True,
    help="Repeat for several.  [default: all but names and templates]",
)
@options.rows
def phrases(
    store: str, top: int | None, form: str | None, output: str | None, **filters: Any
) -> None:
    """List a corpus's phrases, best first."""
    from setphrase.cli.output import row_limit, write_rows

    limit = row_limit(top, _TABLE_ROWS, form, output)
    write_rows(_open(store).phrases(top=limit, **options.given(**filters)), form, output)


@click.command()
@click.argument("store")
@click.argument("word")
@click.option("--window", type=int, default=5, help="How many words to each side.")
@click.option("--side", type=click.Choice(["both", "left", "right"]), default="both")
@options.top(_TABLE_ROWS)
@click.option("--min-count", type=options.POSITIVE, default=1)
@click.option("--sort", metavar="MEASURE", default="log_dice", help=f"weight, {_MEASURES}.")
@options.rows
def collocates(
    store: str, word: str, top: int | None, form: str | None, output: str | None, **filters: Any
) -> None:
    """List the words that occur near a word or phrase."""
    from setphrase.cli.output import row_limit, write_rows

    limit = row_limit(top, _TABLE_ROWS, form, output)
    write_rows(_open(store).collocates(word, top=limit, **filters), form, output)
