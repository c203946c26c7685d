"""`setphrase explore`."""

from typing import Any

import click

import setphrase
from setphrase.cli import options


@click.command()
@click.argument("inputs", metavar="STORE | INPUT...", nargs=-1, required=True)
@click.option("--port", type=click.IntRange(0, 65535), help="[default: 7447, or any free one]")
@click.option("--browser/--no-browser", default=True, help="Open the link.")
@click.option(
    "--lexicon", metavar="FILE", help="Where decisions are saved.  [default: beside the store]"
)
@click.option("--vs", metavar="STORE", multiple=True, help="Offer this store for comparison.")
@click.option(
    "-o", "--output", "store", metavar="STORE", help="Scan to here.  [default: beside the input]"
)
@click.option("--label/--no-label", default=True, help="Mark expressions with the model.")
@options.model
@click.option("--lang", metavar="CODE", help="A new store's language.  [default: detected]")
@click.option("--spacy", metavar="PIPELINE", help="Store this pipeline's lemmas and parses.")
@options.executor
@options.reading
def explore(**settings: Any) -> None:
    """Explore a corpus in your browser.

    Files and folders are scanned first, or whatever has changed in them.
    """
    setphrase.explore(**settings)
