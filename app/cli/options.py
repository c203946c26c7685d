"""Options that several commands share."""

import sys
from collections.abc import Callable
from typing import Any

import click

from setphrase.corpus.reading.options import DATE_ORDERS, INPUT_FORMATS

Decorator = Callable[[Any], Any]
ROW_FORMATS = ("table", "jsonl", "csv", "xlsx", "parquet")
POSITIVE = click.IntRange(min=1)
MEASURES = "count, pmi, npmi, weighted_mi, t, log_dice, g2, delta_p, delta_p_back"


def together(*options: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def given(**options: Any) -> dict[str, Any]:
    """Without those left unset, so that the Python interface's defaults apply."""
    return {name: value for name, value in options.items() if value is not None}


fields = together(
    click.option("--text-field", default="text", metavar="NAME", help="The field with the text."),
    *(
        click.option(f"--{role}-field", metavar="NAME", help=f"[default: {role}, if present]")
        for role in ("id", "time", "group")
    ),
    click.option("--date-order", type=click.Choice(DATE_ORDERS), help="For dates like 01/02/2024."),
)
reading = together(
    click.option("--lines", is_flag=True, help="Plain text has a document a line, not a file."),
    click.option(
        "--input-format",
        type=click.Choice(INPUT_FORMATS),
        metavar="FORMAT",
        help="[default: by extension and content]",
    ),
    click.option("--encoding", help="[default: detected]"),
    click.option("--metadata", metavar="TABLE", help="Further fields, with a row for each file."),
    fields,
)
output = click.option("-o", "--output", metavar="FILE", help="Write here instead of to stdout.")
row_format = click.option(
    "--format", "form", type=click.Choice(ROW_FORMATS), help="[default: by extension, or table]"
)
rows = together(row_format, output)
search = click.option("--search", metavar="TEXT", help="Only the rows that have this text.")
sort = click.option("--sort", metavar="COLUMN", help="Add :asc or :desc to choose the direction.")
model = click.option("--model", metavar="MODEL", help="[default: the shipped English model]")
threshold = click.option(
    "--threshold", type=float, help="The least score of a span.  [default: 0.35]"
)
lexicon = click.option("--lexicon", metavar="FILE", help="Phrases that you accept or reject.")
store_phrases = click.option("--store", metavar="STORE", help="Mark this corpus's phrases too.")
lang = click.option(
    "--lang", metavar="CODE", help="The text's language.  [default: the store's or model's, or en]"
)
subcorpus = together(
    click.option("--group", metavar="NAME", help="Only the documents of this group."),
    click.option(
        "--where",
        metavar="FIELD=VALUE",
        multiple=True,
        help="Only the documents with this value; also !=, <, <=, > and >=. Repeat for several.",
    ),
)
address = click.option("--address", metavar="RAY", help="Join this Ray cluster.")
executor = together(
    click.option("--workers", type=POSITIVE, help="Ray actors; 1 stays in this process."), address
)
counting = together(
    click.option(
        "-o", "--output", "store", metavar="STORE", required=True, help="Made, or added to."
    ),
    executor,
    click.option("--label/--no-label", default=True, help="Mark expressions with the model."),
    model,
    click.option("--lang", metavar="CODE", help="A new store's language.  [default: detected]"),
    click.option("--spacy", metavar="PIPELINE", help="Store this pipeline's lemmas and parses."),
    click.option("--window", type=POSITIVE, help="Of a new store's pairs.  [default: 10]"),
    click.option("--batch-size", type=float, metavar="MB", help="Text in each commit."),
)


def top(default: int) -> Decorator:
    return click.option(
        "--top",
        type=click.IntRange(min=0),
        help=f"How many rows; 0 is all.  [default: {default} in a table, otherwise all]",
    )


def check_input(inputs: tuple[str, ...], text: str | None) -> None:
    if inputs and text is not None:
        raise click.UsageError("Give INPUT or --text, not both.")
    if not inputs and text is None and sys.stdin.isatty():
        raise click.UsageError("Give INPUT, - or --text.")
