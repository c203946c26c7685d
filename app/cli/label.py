"""`setphrase label`."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from setphrase.cli import options, startup
from setphrase.corpus.documents import BadRecord, Document, Record
from setphrase.corpus.reading.options import ReadOptions

if TYPE_CHECKING:
    from setphrase.api.progress import BadRecordLog
    from setphrase.models.identifier.tagger import Labelled
    from setphrase.pipeline.labeller import Labeller

_FORMATS = ("text", "jsonl", "cupt", "html", "tokens", "csv", "parquet")


@click.command()
@click.argument("inputs", metavar="[INPUT... | -]", nargs=-1)
@click.option("--text", help="Label this text.")
@options.model
@options.threshold
@options.store_phrases
@options.lexicon
@options.reading
@click.option(
    "--format",
    "form",
    type=click.Choice(_FORMATS),
    help="[default: by extension; text in a terminal, otherwise jsonl]",
)
@options.output
def label(
    inputs: tuple[str, ...],
    text: str | None,
    model: str | None,
    threshold: float | None,
    store: str | None,
    lexicon: str | None,
    form: str | None,
    output: str | None,
    **reading: Any,
) -> None:
    """Mark the expressions in files, stdin or a text.

    With -, each line of stdin is answered as it comes.
    """
    if inputs and text is not None:
        raise click.UsageError("Give INPUT or --text, not both.")
    if not inputs and text is None and sys.stdin.isatty():
        raise click.UsageError("Give INPUT, - or --text.")
    startup.announce_compiling()
    from setphrase.api.progress import BadRecordLog
    from setphrase.cli.markup import render, span_rows
    from setphrase.cli.output import choose_format, destination, write_rows
    from setphrase.corpus.tokens.spelling import encodable
    from setphrase.pipeline.labeller import Labeller

    labeller = Labeller(model, store=store, lexicon=lexicon, **options.given(threshold=threshold))
    is_terminal = output is None and sys.stdout.isatty()
    form = choose_format(form, output, _FORMATS, "text" if is_terminal else "jsonl")
    bad_records, read_options = BadRecordLog(), ReadOptions(**reading)
    if text is not None:
        batches = iter([labeller.label_batch([Document(None, encodable(text))])])
    elif inputs in ((), ("-",)) and read_options.input_format in (None, "text", "jsonl"):
        batches = _from_pipe(labeller, read_options, bad_records)
    else:
        batches = _from_files(labeller, inputs or ("-",), read_options, bad_records, output)
    if form in ("csv", "parquet"):
        write_rows(span_rows(_checked(batches, bad_records)), form, output)
        return
    with destination(output) as stream:
        in_colour = is_terminal and not os.environ.get("NO_COLOR")
        for content in render(_checked(batches, bad_records), form, in_colour=in_colour):
            stream.write(content)
            stream.flush()


def _checked(batches: Iterator["Labelled"], bad_records: "BadRecordLog") -> Iterator["Labelled"]:
    documents = 0
    for batch in batches:
        documents += len(batch.documents)
        yield batch
    if bad_records.count and not documents:
        raise click.ClickException("No document could be read.")
    if bad_records.count:
        click.echo(f"Bad records passed over: {bad_records.count:,}.", err=True)


def _documents(records: Iterable[Record], bad_records: "BadRecordLog") -> Iterator[Document]:
    for record in records:
        if isinstance(record, BadRecord):
            bad_records(record)
        else:
            yield record


def _from_pipe(
    labeller: "Labeller", read_options: ReadOptions, bad_records: "BadRecordLog"
) -> Iterator["Labelled"]:
    from setphrase.corpus.reading.live import read_live

    for records in read_live(cast(io.BufferedIOBase, sys.stdin.buffer), read_options):
        yield labeller.label_batch(list(_documents(records, bad_records)))


def _from_files(
    labeller: "Labeller",
    inputs: tuple[str, ...],
    read_options: ReadOptions,
    bad_records: "BadRecordLog",
    output: str | None,
) -> Iterator["Labelled"]:
    from setphrase.api.progress import progress_bar
    from setphrase.core.executor import usable_cores
    from setphrase.corpus.reading.formats import read_source
    from setphrase.corpus.reading.sources import find_sources

    with find_sources(inputs) as sources:
        if output and Path(output).resolve() in {source.path for source in sources}:
            raise click.UsageError(f"{output} is also an input. Write somewhere else.")
        records = (record for source in sources for record in read_source(source, read_options))
        size, shows_results = sum(s.size for s in sources), output is None and sys.stdout.isatty()
        with progress_bar("Labelling", size, "B", show=not shows_results) as bar:
            for batch in labeller.label_documents(_documents(records, bad_records), usable_cores()):
                bar.update(sum(len(document.text) for document in batch.documents))
                yield batch
