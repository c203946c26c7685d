"""The commands that describe how words are used: sketches, frames and profiles."""

import tempfile
from pathlib import Path
from typing import Any

import click

import setphrase
from setphrase.cli import options

_SKETCH_ROWS, _FRAME_ROWS = 10, 50


@click.command()
@click.argument("store")
@click.argument("lemma")
@click.option("--pos", metavar="TAG", help="Only as this part of speech, such as VERB.")
@click.option("--vs", metavar="LEMMA", help="Contrast it with another.")
@click.option("--min-count", type=options.POSITIVE, default=1)
@click.option(
    "--top",
    type=click.IntRange(min=0),
    help=f"Rows for each relation; 0 is all.  [default: {_SKETCH_ROWS} in a table, otherwise 25]",
)
@options.subcorpus
@options.executor
@options.rows
def sketch(
    store: str, lemma: str, top: int | None, form: str | None, output: str | None, **filters: Any
) -> None:
    """List a lemma's collocates by grammatical relation."""
    from setphrase.cli.output import row_limit, write_rows

    limit = row_limit(top, _SKETCH_ROWS, form, output) if top is None else top
    table = setphrase.Store(store).sketch(lemma, **options.given(top=limit), **filters)
    write_rows(table, form, output, {*table.column_names} - {"example"})


@click.command()
@click.argument("store")
@click.option("--length", type=int, default=4, help="In words, with the slot.")
@click.option("--min-count", type=options.POSITIVE, help="[default: by the corpus's size]")
@click.option("--edges", is_flag=True, help="The slot may be the first word or the last.")
@click.option(
    "--fillers",
    type=click.IntRange(min=0),
    help="How many to list; 0 is all.  [default: 3 in a table, otherwise 10]",
)
@click.option(
    "--sort",
    metavar="MEASURE",
    default="count",
    help="documents, types, type_token_ratio, entropy.",
)
@options.search
@options.subcorpus
@options.top(_FRAME_ROWS)
@options.executor
@options.rows
def frames(
    store: str,
    top: int | None,
    fillers: int | None,
    form: str | None,
    output: str | None,
    **filters: Any,
) -> None:
    """List phrase frames, such as 'the * of the'."""
    from setphrase.cli.output import row_limit, write_rows

    shown = options.given(fillers=row_limit(None, 3, form, output) if fillers is None else fillers)
    limit = row_limit(top, _FRAME_ROWS, form, output)
    write_rows(setphrase.Store(store).frames(top=limit, **shown, **filters), form, output)


@click.command()
@click.argument("inputs", metavar="STORE | INPUT...", nargs=-1, required=True)
@click.option("--by", metavar="FIELD", default="document", help="group, or any other field.")
@click.option(
    "--reference", metavar="STORE", help="Measure word pairs' association in this corpus."
)
@options.subcorpus
@options.sort
@options.executor
@options.reading
@options.rows
def profile(
    inputs: tuple[str, ...],
    by: str,
    reference: str | None,
    group: str | None,
    where: tuple[str, ...],
    sort: str | None,
    workers: int | None,
    address: str | None,
    form: str | None,
    output: str | None,
    **reading: Any,
) -> None:
    """Measure how formulaic each document or group is.

    Files and folders are scanned first, into a store that isn't kept.
    """
    from setphrase.cli.output import write_rows
    from setphrase.core.paths import locate
    from setphrase.corpus.store.manifest import MANIFEST_NAME

    other = setphrase.Store(reference) if reference else None
    place: dict[str, Any] = {"workers": workers, "address": address}
    with tempfile.TemporaryDirectory(prefix="setphrase-") as folder:
        store = inputs[0]
        if inputs[1:] or not (locate(store) / MANIFEST_NAME).exists():
            setphrase.scan(
                inputs, store := str(Path(folder) / "store"), progress=True, **place, **reading
            )
        table = setphrase.Store(store).profile(
            by=by, reference=other, group=group, where=where, sort=sort, **place
        )
    hidden = ("number", "name") if by == "document" else ()
    shown = [name for name in table.column_names if ":" not in name and name not in hidden]
    write_rows(table, form, output, shown)
