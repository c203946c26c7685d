"""The commands that give words and phrases vectors."""

from typing import Any

import click

import setphrase
from setphrase.cli import options
from setphrase.core.errors import without_credentials

_METHODS = click.Choice(["map", "glove", "particles"])


@click.command()
@click.argument("store")
@click.option("-o", "--output", metavar="FILE", required=True, help=".txt, .parquet or .gexf.")
@click.option("--method", type=_METHODS, default="map")
@click.option("--min-count", type=options.POSITIVE, help="[default: 5, or 2 in a small corpus]")
@click.option(
    "--dimensions",
    type=options.POSITIVE,
    help="Of GloVe's vectors.  [default: the last run's, or 100]",
)
@click.option("--seed", type=int, help="Start afresh from this seed, not from the last run.")
def embed(store: str, output: str, **settings: Any) -> None:
    """Write vectors for a corpus's words and phrases."""
    table = setphrase.Store(store).embed(output, **settings)
    click.echo(f"Wrote {len(table):,} vectors to {without_credentials(output)}.", err=True)


@click.command()
@click.argument("store")
@click.argument("phrase")
@click.option("--method", type=_METHODS, default="glove")
@click.option("--top", type=click.IntRange(min=0), default=20, help="How many rows; 0 is all.")
@options.rows
def neighbours(
    store: str, phrase: str, method: str, top: int, form: str | None, output: str | None
) -> None:
    """List the words and phrases nearest to one.

    The first time, and after the store has grown, vectors are trained first.
    """
    from setphrase.cli.output import write_rows

    rows = setphrase.Store(store).neighbours(phrase, method=method, top=top)
    write_rows(rows, form, output)
