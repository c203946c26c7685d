"""The commands that train and score models."""

from typing import Any

import click

from setphrase.cli import options


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1)
@click.option("-o", "--output", metavar="MODEL", required=True, help="The model's folder.")
@click.option("--dev", metavar="FILE", help="Keep the epoch that scores best on this.")
@click.option("--store", metavar="STORE", help="For vectors and MI.  [default: the files' text]")
@click.option(
    "--from", "base", metavar="MODEL", help="Fine-tune this model; 'en' is the shipped one."
)
@click.option("--spacy", metavar="PIPELINE", help="Take tags and heads from this pipeline.")
@click.option("--lang", metavar="CODE", help="[default: the pipeline's or the store's, or en]")
@click.option("--phrases", metavar="LIST", help="Learn from these phrases' uses in --store.")
@click.option("--known-phrases", metavar="LIST", help="Phrases whose matches the network sees.")
@click.option("--epochs", type=options.POSITIVE, help="[default: 20, or 5 with --from]")
@click.option("--seed", type=click.IntRange(min=0), default=0)
@click.option("--workers", type=options.POSITIVE, default=1, help="Ray Train workers.")
@options.address
def train(files: tuple[str, ...], output: str, **settings: Any) -> None:
    """Fit a model to cupt, CoNLL-U-Lex or DiMSUM files.

    Plain CoNLL-U files may be added, to teach tags and heads. An interrupted run resumes.
    """
    from setphrase.api import training

    kept = training.train(files, output, progress=True, **settings)
    click.echo(f"Saved epoch {kept['epoch']} to {output}.", err=True)


@click.command()
@click.argument("file")
@options.model
@options.threshold
@options.rows
def evaluate(file: str, form: str | None, output: str | None, **settings: Any) -> None:
    """Score a model on an annotated file."""
    from setphrase.api import labelling
    from setphrase.cli.output import write_rows

    write_rows(labelling.evaluate(file, **options.given(**settings)), form, output)
