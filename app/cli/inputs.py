"""The documents that `label` and `check` are given: a text, files, or lines as they come."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar, cast

import click

from setphrase.api.progress import BadRecordLog, progress_bar
from setphrase.corpus.documents import BadRecord, Document, Record
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.tokens.spelling import encodable

Batch = TypeVar("Batch")


def processed(
    work: Callable[[Iterable[Document]], Iterator[Batch]],
    inputs: tuple[str, ...],
    text: str | None,
    options: ReadOptions,
    output: str | None,
) -> Iterator[Batch]:
    bad_records, count = BadRecordLog(), 0

    def documents(
        records: Iterable[Record], advance: Callable[[int], object] = int
    ) -> Iterator[Document]:
        nonlocal count
        for record in records:
            if isinstance(record, BadRecord):
                bad_records(record)
            else:
                count += 1
                advance(len(record.text))
                yield record

    if text is not None:
        yield from work([Document(None, encodable(text))])
    elif inputs in ((), ("-",)) and options.input_format in (None, "text", "jsonl"):
        from setphrase.corpus.reading.live import read_live

        for lines in read_live(cast(io.BufferedIOBase, sys.stdin.buffer), options):
            yield from work(documents(lines))
    else:
        from setphrase.corpus.reading.formats import read_source
        from setphrase.corpus.reading.sources import find_sources

        with find_sources(inputs or ("-",)) as sources:
            if output and Path(output).resolve() in {source.path for source in sources}:
                raise click.UsageError(f"{output} is also an input. Write somewhere else.")
            records = (record for source in sources for record in read_source(source, options))
            size, shows_results = sum(s.size for s in sources), not output and sys.stdout.isatty()
            with progress_bar("Reading", size, "B", show=not shows_results) as bar:
                yield from work(documents(records, bar.update))
    if bad_records.count and not count:
        raise click.ClickException("No document could be read.")
    if bad_records.count:
        click.echo(f"Bad records passed over: {bad_records.count:,}.", err=True)
