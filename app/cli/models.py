"""The commands that train and score models."""

import signal
import sys
import time
from typing import Any

import click

from setphrase.cli import options
from setphrase.core.errors import SetphraseError, without_credentials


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
    click.echo(f"Saved epoch {kept['epoch']} to {without_credentials(output)}.", err=True)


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


@click.command()
@click.argument("store")
@click.option("-o", "--output", metavar="MODEL", required=True, help="Made, or given a version.")
@click.option("--every", metavar="DURATION", help="Keep refreshing, with this pause.")
@click.option("--from", "base", metavar="MODEL", help="Of a new MODEL.  [default: the shipped one]")
@click.option("--annotations", metavar="FILE", multiple=True, help="Fine-tune on these.")
@click.option("--lexicon", metavar="FILE", help="Fine-tune on these decisions.")
@click.option("--dev", metavar="FILE", help="Judge by this.  [default: a small English set]")
@click.option("--tolerance", type=float, default=2.0, help="Points of exact F1 that may be lost.")
@click.option("--workers", type=options.POSITIVE, default=1, help="Ray Train workers.")
@options.address
def refresh(store: str, output: str, every: str | None, **settings: Any) -> None:
    """Publish a model version with a store's phrases and statistics.

    Running stream workers take it up. A version that scores too low is not published.
    """
    from setphrase.api import refreshing
    from setphrase.core.durations import seconds_in

    pause, is_first = seconds_in(every) if every else None, True
    if pause:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    while True:
        try:
            result = refreshing.refresh(store, output, progress=True, **settings)
        except (SetphraseError, OSError) as error:
            # At first it is the command's mistake; later it may pass.
            if is_first:
                raise
            click.echo(f"Not refreshed: {error}", err=True)
        else:
            scores = (
                f"dev F1 {result.candidate_f1:.1f}, against {result.current_f1:.1f} before "
                f"and {result.first_f1:.1f} at first"
            )
            message = {
                "published": f"Published {result.version}: {result.phrases:,} phrases; {scores}.",
                "unchanged": f"Nothing is new for {result.version}.",
                "rejected": f"Not published: {scores}. {result.version} stays current.",
            }[result.outcome]
            if result.outcome == "rejected" and not pause:
                raise click.ClickException(message)
            click.echo(message, err=True)
        if not pause:
            return
        time.sleep(pause)
        is_first = False


@click.command()
@click.argument("model")
@options.rows
def versions(model: str, form: str | None, output: str | None) -> None:
    """List the versions that refresh has published."""
    from setphrase.api import refreshing
    from setphrase.cli.output import write_rows

    write_rows(refreshing.versions(model), form, output)


@click.command()
@click.argument("model")
@click.argument("version", required=False)
def rollback(model: str, version: str | None) -> None:
    """Make an earlier version current: by default, the one before."""
    from setphrase.api import refreshing

    row = refreshing.rollback(model, version)
    click.echo(f"Version {row['number']}, {row['version']}, is now current.", err=True)
