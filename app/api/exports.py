"""Rows as CSV, Excel, JSON Lines or Parquet. Text stays text in each."""

import csv
import io
from collections.abc import Iterable
from datetime import datetime
from typing import IO, Any

import orjson

from setphrase.core.errors import SetphraseError

_BATCH_ROWS = 2**16
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_EXCEL_ROWS, _EXCEL_CHARACTERS = 2**20 - 1, 2**15 - 1


def export(table: Any, form: str, stream: IO[bytes]) -> None:
    """table: Arrow's, or a reader of its batches."""
    batches = table.to_reader(_BATCH_ROWS) if hasattr(table, "to_reader") else table
    if form == "parquet":
        import pyarrow.parquet as pq

        with pq.ParquetWriter(stream, table.schema) as writer:
            for batch in batches:
                writer.write_batch(batch)
    elif form == "xlsx":
        _write_excel(batches, getattr(table, "num_rows", None), stream)
    else:
        if form == "csv":
            stream.write(_csv([map(guarded, table.schema.names)]))
        for batch in batches:
            if form == "csv":
                stream.write(_csv(zip(*map(_cells, batch.columns), strict=True)))
            else:
                stream.writelines(orjson.dumps(row) + b"\n" for row in batch.to_pylist())
            stream.flush()


def with_status(phrases: Any) -> Any:
    """A phrase list with an empty column for decisions, which makes it a lexicon."""
    return phrases.add_column(2, "status", [[""] * len(phrases)])


def span_rows(batches: Iterable[Iterable[Any]]) -> Any:
    """A reader with a row for each span of these records. `match` has … for each gap."""
    import pyarrow as pa

    texts = dict.fromkeys(["match", "phrase", "kind"], pa.string())
    schema = pa.schema(
        {"id": pa.string(), "start": pa.int64(), "end": pa.int64(), **texts, "score": pa.float64()}
        | dict.fromkeys(["source", "function", "model"], pa.string())
    )

    def rows(records: Iterable[Any]) -> list[dict[str, object]]:
        return [
            {**record, **span, "match": " … ".join(record["text"][a:b] for a, b in span["parts"])}
            for record in records
            for span in record["spans"]
        ]

    tables = (pa.RecordBatch.from_pylist(rows(records), schema) for records in batches)
    return pa.RecordBatchReader.from_batches(schema, tables)


def check_excel_size(rows: int) -> None:
    if rows > _EXCEL_ROWS:
        raise SetphraseError(f"Excel takes {_EXCEL_ROWS:,} rows. Use CSV, or ask for fewer.")


def _write_excel(batches: Any, size: int | None, stream: IO[bytes]) -> None:
    from xlsxwriter import Workbook

    check_excel_size(size or 0)
    options = {
        "in_memory" if size is not None and size < _BATCH_ROWS else "constant_memory": True,
        "nan_inf_to_errors": True,
        "use_zip64": True,
    }
    with Workbook(stream, options) as book:
        sheet, times = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd hh:mm"})

        def write(row: int, column: int, cell: Any) -> None:
            if isinstance(cell, datetime):
                # Excel has no time zones, and no year before 1900.
                cell = cell.replace(tzinfo=None) if cell.year > 1900 else cell.isoformat()
            if not isinstance(cell, str):
                sheet.write(row, column, cell, times if isinstance(cell, datetime) else None)
            elif len(cell) > _EXCEL_CHARACTERS:
                raise SetphraseError(
                    f"Excel takes {_EXCEL_CHARACTERS:,} characters a cell. Use CSV."
                )
            elif cell.startswith("<r>") and cell.endswith("</r>"):
                # The library would take this for its own markup.
                sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
            else:
                sheet.write_string(row, column, cell)

        sheet.freeze_panes(1, 0)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        for column, field in enumerate(batches.schema):
            sheet.set_column(column, column, 28 if field.type == "string" else 16)
            write(0, column, field.name)
        rows = (r for b in batches for r in zip(*(c.to_pylist() for c in b.columns), strict=True))
        for row, cells in enumerate(rows, 1):
            check_excel_size(row)
            for column, cell in enumerate(cells):
                write(row, column, flat(cell))


def flat(cell: Any) -> Any:
    """Variants, fillers or examples, in one cell."""
    if isinstance(cell, list):
        return "; ".join(i if isinstance(i, str) else f"{i['text']} ({i['count']})" for i in cell)
    return cell


def guarded(cell: Any) -> Any:
    """A spreadsheet would run a cell that looks like a formula, so that gets an apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def _cells(column: Any) -> Any:
    if str(column.type) not in ("double", "int64") or column.null_count:
        return [guarded(flat(cell)) for cell in column.to_pylist()]
    # Numbers repeat, and spelling one out is the slow part.
    encoded = column.dictionary_encode()
    texts = list(map(str, encoded.dictionary.to_pylist()))
    return map(texts.__getitem__, encoded.indices.to_numpy().tolist())


def _csv(rows: Iterable[Any]) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue().encode()
