"""The commands that make and change a store."""

from typing import TYPE_CHECKING, Any

import click

from setphrase.cli import options
from setphrase.core.errors import without_credentials

if TYPE_CHECKING:
    from setphrase.pipeline.scan import ScanSummary

_TOP = 20


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@options.counting
@click.option("--embed", is_flag=True, help="Keep particle embeddings up to date.")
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
    from setphrase.api import scanning
    from setphrase.pipeline.scan import lists_phrases

    summary = scanning.scan(inputs, store, progress=True, **settings)
    name = without_credentials(store)
    click.echo(_describe(summary, name), err=True)
    if summary.bad_records and not summary.documents:
        raise click.ClickException("No document could be read.")
    if summary.added_documents == 1 and summary.words > 1_000_000 and not settings["lines"]:
        click.echo("That was one document. If each line is one, pass --lines.", err=True)
    if top is None and not lists_phrases(summary.words, label=settings["label"]):
        click.echo(f"For its phrases, run: setphrase phrases {name}", err=True)
    elif top != 0:
        from setphrase.api.store import Store
        from setphrase.cli.output import write_rows

        phrases = Store(store).phrases(
            top=top or _TOP, workers=settings["workers"], address=settings["address"]
        )
        write_rows(phrases.select(["phrase", "kind", "count", "documents"]), form, None)


@click.command()
@click.argument("store")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@options.executor
def remove(store: str, inputs: tuple[str, ...], **settings: Any) -> None:
    """Take files' documents out of a store.

    An INPUT is a file, a folder or a glob, which needn't exist any longer, or topic:NAME.
    """
    from setphrase.api import scanning

    removed = _counted(scanning.remove(store, inputs, **settings), "document")
    click.echo(f"Removed {removed} from {without_credentials(store)}.", err=True)


@click.command()
@click.argument("store")
@options.model
@options.executor
def repair(store: str, **settings: Any) -> None:
    """Check a store's files, and rebuild damaged ones from its documents."""
    from setphrase.api import scanning

    files = scanning.repair(store, **settings)
    click.echo(f"Rebuilt {', '.join(files)}." if files else "No file is damaged.", err=True)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _describe(summary: "ScanSummary", store: str) -> str:
    read = summary.files - summary.unchanged_files - summary.moved_files
    parts = [f"Added {_counted(summary.added_documents, 'document')} from {_counted(read, 'file')}"]
    if summary.replaced_files:
        parts.append(f"{_counted(summary.replaced_files, 'changed file')} replaced")
    if summary.moved_files:
        parts.append(f"{_counted(summary.moved_files, 'file')} moved or regrouped")
    if summary.unchanged_files:
        parts.append(f"{_counted(summary.unchanged_files, 'file')} unchanged")
    if summary.bad_records:
        parts.append(
            f"{_counted(summary.bad_records, 'bad record')} set aside in {store}/set-aside"
        )
    holds = f"{_counted(summary.documents, 'document')} and {_counted(summary.words, 'word')}"
    copies = f" Copies of other documents: {summary.copies:,}." if summary.copies else ""
    return f"{'; '.join(parts)}. {store} holds {holds}.{copies}"
