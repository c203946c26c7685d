"""`setphrase scan`."""

from typing import TYPE_CHECKING, Any

import click

from setphrase.cli import options, startup

if TYPE_CHECKING:
    from setphrase.api.scanning import ScanSummary

_TOP = 20
# Past this size, listing phrases takes a good part of the time that counting does.
_QUICKLY_LISTED_WORDS = 2_000_000


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("-o", "--output", "store", metavar="STORE", required=True, help="Made, or added to.")
@click.option("--workers", type=options.POSITIVE, help="Ray actors; 1 stays in this process.")
@options.address
@click.option("--label/--no-label", default=True, help="Mark expressions with the model.")
@options.model
@options.embed
@click.option("--lang", metavar="CODE", help="The language of a new store.  [default: en]")
@click.option("--window", type=options.POSITIVE, help="Of a new store's pairs.  [default: 10]")
@click.option("--batch-size", type=float, metavar="MB", help="Text in each commit.")
@options.reading
@click.option(
    "--top", type=click.IntRange(min=0), help=f"How many phrases to print.  [default: {_TOP}]"
)
@options.row_format
def scan(
    inputs: tuple[str, ...], store: str, top: int | None, form: str | None, **settings: Any
) -> None:
    """Count and label a corpus, and print its top phrases.

    An INPUT is a file, a folder, a glob, or - for stdin.
    """
    startup.start_arrow()
    startup.start_numba()
    startup.start_decoding()
    from setphrase.api import scanning
    from setphrase.api.store import Store
    from setphrase.cli.output import write_rows

    summary = scanning.scan(inputs, store, progress=True, **settings)
    click.echo(_describe(summary, store), err=True)
    if summary.bad_records and not summary.documents:
        raise click.ClickException("No document could be read.")
    if summary.added_documents == 1 and summary.words > 1_000_000 and not settings["lines"]:
        click.echo("That was one document. If each line is one, pass --lines.", err=True)
    if top is None and not settings["label"] and summary.words > _QUICKLY_LISTED_WORDS:
        click.echo(f"For its phrases, run: setphrase phrases {store}", err=True)
    elif top != 0:
        phrases = Store(store).phrases(top=top or _TOP)
        write_rows(phrases.select(["phrase", "kind", "count", "documents"]), form, None)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _describe(summary: "ScanSummary", store: str) -> str:
    read = summary.files - summary.unchanged_files
    parts = [f"Added {_counted(summary.added_documents, 'document')} from {_counted(read, 'file')}"]
    if summary.replaced_files:
        parts.append(f"{_counted(summary.replaced_files, 'changed file')} replaced")
    if summary.unchanged_files:
        parts.append(f"{_counted(summary.unchanged_files, 'file')} unchanged")
    if summary.bad_records:
        parts.append(
            f"{_counted(summary.bad_records, 'bad record')} set aside in {store}/set-aside"
        )
    holds = f"{_counted(summary.documents, 'document')} and {_counted(summary.words, 'word')}"
    copies = f" Copies of other documents: {summary.copies:,}." if summary.copies else ""
    return f"{'; '.join(parts)}. {store} holds {holds}.{copies}"
