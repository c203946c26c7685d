"""The commands that show a store's documents."""

from typing import Any

import click

import setphrase
from setphrase.cli import options

_TABLE_ROWS = 50
_RECORD_FORMATS = ("text", "jsonl", "html")
_FORMATS = (*_RECORD_FORMATS, "csv", "xlsx", "parquet")


@click.command()
@click.argument("store")
@options.top(_TABLE_ROWS)
@options.rows
def fields(store: str, top: int | None, form: str | None, output: str | None) -> None:
    """List the values that --where and --by can take, with their documents and words."""
    from setphrase.api.ranking import limit_of
    from setphrase.cli.output import row_limit, write_rows

    limit = limit_of(row_limit(top, _TABLE_ROWS, form, output))
    write_rows(setphrase.Store(store).fields()[:limit], form, output)


@click.command()
@click.argument("store")
@options.search
@options.subcorpus
@options.sort
@options.top(_TABLE_ROWS)
@options.rows
def contents(
    store: str, top: int | None, form: str | None, output: str | None, **filters: Any
) -> None:
    """List a store's documents, with their sizes and fields."""
    from setphrase.cli.output import row_limit, write_rows

    limit = row_limit(top, _TABLE_ROWS, form, output)
    table = setphrase.Store(store).contents(top=limit, **filters)
    write_rows(table, form, output, {*table.column_names} - {"id"})


@click.command()
@click.argument("store")
@click.argument("name")
@click.option("--number", type=options.POSITIVE, help="Chooses among documents of one name.")
@options.lexicon
@click.option(
    "--format", "form", type=click.Choice(_FORMATS), help="[default: by extension, or text]"
)
@options.output
def document(store: str, name: str, form: str | None, output: str | None, **choice: Any) -> None:
    """Show a stored document with its marks.

    NAME is its id, or its name in `contents`.
    """
    from setphrase.api.exports import span_rows
    from setphrase.cli.markup import one_record
    from setphrase.cli.output import choose_format, destination, write_rows

    record: Any = setphrase.Store(store).document(name, **choice)
    if (form := choose_format(form, output, _FORMATS, "text")) in _RECORD_FORMATS:
        with destination(output) as stream:
            stream.write(one_record(record, form))
    else:
        write_rows(span_rows([[record]]), form, output)
