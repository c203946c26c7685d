"""`setphrase check`."""

from collections.abc import Iterable, Iterator
from typing import Any

import click

from setphrase.cli import options
from setphrase.corpus.documents import Document, in_batches
from setphrase.corpus.reading.options import ReadOptions

_FORMATS = (*options.ROW_FORMATS, "html")


@click.command()
@click.argument("inputs", metavar="[INPUT... | -]", nargs=-1)
@click.option("--text", help="Check this text.")
@options.reading
@click.option(
    "--format", "form", type=click.Choice(_FORMATS), help="[default: by extension, or table]"
)
@options.output
def check(
    inputs: tuple[str, ...], text: str | None, form: str | None, output: str | None, **reading: Any
) -> None:
    """Find near misses of English expressions, such as 'do a mistake'."""
    options.check_input(inputs, text)
    import pyarrow as pa

    from setphrase.api.checking import SCHEMA, rows_of
    from setphrase.cli.inputs import processed
    from setphrase.cli.output import choose_format, destination, write_rows
    from setphrase.models.identifier.near_misses import shipped_checker
    from setphrase.report.feedback import HEADER, annotated

    def work(documents: Iterable[Document]) -> Iterator[list[Any]]:
        for batch in in_batches(documents):
            yield list(zip(batch, shipped_checker().check(batch), strict=True))

    batches = processed(work, inputs, text, ReadOptions(**reading), output)
    if (form := choose_format(form, output, _FORMATS, "table")) == "html":
        with destination(output) as stream:
            stream.write(HEADER.encode())
            stream.writelines(annotated(*pair).encode() for batch in batches for pair in batch)
        return
    rows = (rows_of(miss for _, own in batch for miss in own) for batch in batches)
    reader = pa.RecordBatchReader.from_batches(SCHEMA, rows)
    shown = SCHEMA.names[text is not None :]
    write_rows(reader.read_all() if form == "table" else reader, form, output, shown)
