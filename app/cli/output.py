"""Where results go, and rows in each format."""

import re
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import IO, Any

from setphrase.api.exports import export, flat
from setphrase.cli.options import ROW_FORMATS
from setphrase.core.errors import SetphraseError
from setphrase.core.files import whole_file
from setphrase.core.paths import locate

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def printable(text: str) -> str:
    """Without the characters that would steer a terminal."""
    return _CONTROL.sub(" ", text)


def choose_format(
    form: str | None, output: str | None, formats: Collection[str], default: str
) -> str:
    suffix = locate(output or "").suffix.lower().removeprefix(".").replace("txt", "text")
    return form or (suffix if suffix in formats else default)


@contextmanager
def destination(output: str | None) -> Iterator[IO[bytes]]:
    """A file appears whole or not at all."""
    if output is None or output == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    with whole_file(locate(output)) as stream:
        yield stream


def row_limit(top: int | None, default: int, form: str | None, output: str | None) -> int | None:
    if top is None and choose_format(form, output, ROW_FORMATS, "table") == "table":
        return default
    return top or None


def write_rows(
    table: Any, form: str | None, output: str | None, on_screen: Collection[str] = ()
) -> None:
    """table: Arrow's, or for a format other than the aligned table a reader of its batches.
    on_screen: the columns that an aligned table has room for, if not all.
    """
    form = choose_format(form, output, ROW_FORMATS, "table")
    if form in ("parquet", "xlsx") and output is None and sys.stdout.isatty():
        raise SetphraseError(
            f"{form.replace('xlsx', 'Excel').title()} is binary. Name a file with -o."
        )
    with destination(output) as stream:
        if form == "table":
            shown = [name for name in table.column_names if name in on_screen or not on_screen]
            stream.write(_aligned(table.select(shown)).encode())
        else:
            export(table, form, stream)


def _aligned(table: Any) -> str:
    from tabulate import tabulate

    rows = [
        [printable(cell) if isinstance(cell, str) else cell for cell in map(flat, row.values())]
        for row in table.to_pylist()
    ]
    text_columns = [at for at, field in enumerate(table.schema) if field.type == "string"]
    precisions = [".1e" if name in ("weighted_mi", "p") else ".2f" for name in table.column_names]
    numbers = {"floatfmt": precisions, "disable_numparse": text_columns} if rows else {}
    if rows and "match" in table.column_names:
        numbers["colalign"] = ["right" if name == "left" else "left" for name in table.column_names]
    return tabulate(rows, table.column_names, **numbers) + "\n"  # type: ignore[arg-type]
