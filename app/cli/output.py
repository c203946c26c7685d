"""Where results go, and rows in each format."""

import csv
import io
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import orjson

from setphrase.cli.options import ROW_FORMATS
from setphrase.core.errors import SetphraseError
from setphrase.core.files import whole_file
from setphrase.core.paths import locate

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")
_BATCH_ROWS = 2**16
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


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
    """table: Arrow's, or for CSV and Parquet a reader of its batches.
    on_screen: the columns that an aligned table has room for, if not all.
    """
    batches = table.to_reader(_BATCH_ROWS) if hasattr(table, "to_reader") else table
    form = choose_format(form, output, ROW_FORMATS, "table")
    if form == "parquet" and output is None and sys.stdout.isatty():
        raise SetphraseError("Parquet is binary. Name a file with -o.")
    with destination(output) as stream:
        if form == "parquet":
            import pyarrow.parquet as pq

            with pq.ParquetWriter(stream, table.schema) as writer:
                for batch in batches:
                    writer.write_batch(batch)
        elif form == "table":
            shown = [name for name in table.column_names if name in on_screen or not on_screen]
            stream.write(_aligned(table.select(shown)).encode())
        else:
            if form == "csv":
                stream.write(_csv([map(_guarded, table.schema.names)]))
            for batch in batches:
                if form == "csv":
                    stream.write(_csv(zip(*map(_cells, batch.columns), strict=True)))
                else:
                    stream.writelines(orjson.dumps(row) + b"\n" for row in batch.to_pylist())
                stream.flush()


def _flat(cell: Any) -> Any:
    """Variants, fillers or examples, in one cell."""
    if isinstance(cell, list):
        return "; ".join(i if isinstance(i, str) else f"{i['text']} ({i['count']})" for i in cell)
    return cell


def _aligned(table: Any) -> str:
    from tabulate import tabulate

    rows = [
        [printable(cell) if isinstance(cell, str) else cell for cell in map(_flat, row.values())]
        for row in table.to_pylist()
    ]
    text_columns = [at for at, field in enumerate(table.schema) if field.type == "string"]
    precisions = [".1e" if name in ("weighted_mi", "p") else ".2f" for name in table.column_names]
    numbers = {"floatfmt": precisions, "disable_numparse": text_columns} if rows else {}
    if rows and "match" in table.column_names:
        numbers["colalign"] = ["right" if name == "left" else "left" for name in table.column_names]
    return tabulate(rows, table.column_names, **numbers) + "\n"  # type: ignore[arg-type]


def _guarded(cell: Any) -> Any:
    """A spreadsheet would run a cell that looks like a formula, so that gets an apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def _cells(column: Any) -> Any:
    if str(column.type) not in ("double", "int64") or column.null_count:
        return [_guarded(_flat(cell)) for cell in column.to_pylist()]
    # Numbers repeat, and spelling one out is the slow part.
    encoded = column.dictionary_encode()
    texts = list(map(str, encoded.dictionary.to_pylist()))
    return map(texts.__getitem__, encoded.indices.to_numpy().tolist())


def _csv(rows: Iterable[Any]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue().encode()
