"""`setphrase label`."""

import os
import sys
from functools import partial
from typing import Any

import click

from setphrase.cli import options
from setphrase.core.errors import check_choice
from setphrase.corpus.reading.options import ReadOptions

_FORMATS = ("text", "jsonl", "cupt", "html", "tokens", "csv", "xlsx", "parquet")


@click.command()
@click.argument("inputs", metavar="[INPUT... | -]", nargs=-1)
@click.option("--text", help="Label this text.")
@options.model
@options.threshold
@options.store_phrases
@options.lexicon
@options.lang
@options.reading
@click.option(
    "--format",
    "form",
    type=click.Choice(_FORMATS),
    help="[default: by extension; text in a terminal, otherwise jsonl]",
)
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    metavar="KIND",
    help="With --format tokens, join only these. Repeat for several.",
)
@options.output
def label(
    inputs: tuple[str, ...],
    text: str | None,
    model: str | None,
    threshold: float | None,
    store: str | None,
    lexicon: str | None,
    lang: str | None,
    form: str | None,
    kinds: tuple[str, ...],
    output: str | None,
    **reading: Any,
) -> None:
    """Mark the expressions in files, stdin or a text.

    With -, each line of stdin is answered as it comes.
    """
    options.check_input(inputs, text)
    from setphrase.api.exports import span_rows
    from setphrase.cli.inputs import processed
    from setphrase.cli.markup import render
    from setphrase.cli.output import choose_format, destination, write_rows
    from setphrase.core.executor import usable_cores
    from setphrase.pipeline.labeller import Labeller

    labeller = Labeller(
        model, store=store, lexicon=lexicon, lang=lang, **options.given(threshold=threshold)
    )
    is_terminal = output is None and sys.stdout.isatty()
    form = choose_format(form, output, _FORMATS, "text" if is_terminal else "jsonl")
    if kinds and form != "tokens":
        raise click.UsageError("--kind goes with --format tokens.")
    for kind in kinds:
        check_choice("kind", kind, labeller.kinds)
    # A line of a pipe is answered sooner without threads.
    work = partial(labeller.label_documents, threads=usable_cores() if {*inputs} - {"-"} else 1)
    batches = processed(work, inputs, text, ReadOptions(**reading), output)
    if form in ("csv", "xlsx", "parquet"):
        write_rows(span_rows(batch.records() for batch in batches), form, output)
        return
    with destination(output) as stream:
        in_colour = is_terminal and not os.environ.get("NO_COLOR")
        for content in render(batches, form, labeller, kinds=kinds, in_colour=in_colour):
            stream.write(content)
            stream.flush()
