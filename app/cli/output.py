"""Where results go, and rows in each format."""

import csv
import io
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

import orjson

from setphrase.cli.options import ROW_FORMATS
from setphrase.corpus.errors import SetphraseError

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def printable(text: str) -> str:
    """Without the characters that would steer a terminal."""
    return _CONTROL.sub(" ", text)


def choose_format(
    form: str | None, output: str | None, formats: Collection[str], default: str
) -> str:
    suffix = Path(output or "").suffix.lower().removeprefix(".").replace("txt", "text")
    return form or (suffix if suffix in formats else default)


@contextmanager
def destination(output: str | None) -> Iterator[IO[bytes]]:
    """A file appears whole or not at all."""
    if output is None or output == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    path = Path(output).expanduser()
    if path.exists() and (not path.is_file() or path.is_symlink()):
        with path.open("wb") as stream:
            yield stream
        return
    if not path.parent.is_dir():
        raise SetphraseError(f"Can't write {output}: there is no folder {path.parent}.")
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        with draft.open("wb") as stream:
            yield stream
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def row_limit(top: int | None, default: int, form: str | None, output: str | None) -> int | None:
    if top is None and choose_format(form, output, ROW_FORMATS, "table") == "table":
        return default
    return top or None


def write_rows(table: Any, form: str | None, output: str | None) -> None:
    form = choose_format(form, output, ROW_FORMATS, "table")
    if form == "parquet" and output is None and sys.stdout.isatty():
        raise SetphraseError("Parquet is binary. Name a file with -o.")
    with destination(output) as stream:
        if form == "parquet":
            import pyarrow.parquet as pq

            pq.write_table(table, stream)
        elif form == "table":
            stream.write(_aligned(table).encode())
        else:
            if form == "csv":
                stream.write(_csv([table.column_names]))
            for batch in table.to_batches(10_000):
                rows = batch.to_pylist()
                if form == "csv":
                    stream.write(_csv([row.values() for row in rows]))
                else:
                    stream.writelines(orjson.dumps(row) + b"\n" for row in rows)


def _aligned(table: Any) -> str:
    from tabulate import tabulate

    rows = [
        [printable(cell) if isinstance(cell, str) else cell for cell in row.values()]
        for row in table.to_pylist()
    ]
    text_columns = [at for at, field in enumerate(table.schema) if field.type == "string"]
    precisions = [".1e" if name == "weighted_mi" else ".2f" for name in table.column_names]
    numbers = {"floatfmt": precisions, "disable_numparse": text_columns} if rows else {}
    return tabulate(rows, table.column_names, **numbers) + "\n"  # type: ignore[arg-type]


def _csv(rows: list[Any]) -> bytes:
    """A spreadsheet would run a cell that looks like a formula, so that gets an apostrophe."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(
        [f"'{c}" if isinstance(c, str) and c.startswith(_FORMULA_STARTS) else c for c in row]
        for row in rows
    )
    return buffer.getvalue().encode()
