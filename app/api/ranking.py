"""Sorts a table's rows, and keeps the first few."""

import pyarrow as pa
import pyarrow.compute as pc

from setphrase.core.errors import SetphraseError, check_choice


def measure_key(name: str) -> str:
    """`logDice`, `log-dice` and `log_dice` are one."""
    return name.lower().replace("_", "").replace("-", "")


def limit_of(top: int | None) -> int | None:
    """0 is all, as on the command line."""
    if top and top < 0:
        raise SetphraseError(f"top is a number of rows, or 0 for all, and not {top}.")
    return top or None


def ranked(table: pa.Table, measure: str, top: int | None) -> pa.Table:
    """Highest first, and ties by the first column."""
    columns = {measure_key(f.name): f.name for f in table.schema if pa.types.is_primitive(f.type)}
    column = columns.get(measure_key(measure), measure)
    check_choice("measure", column, columns.values())
    order = pc.sort_indices(table, [(column, "descending"), (table.column_names[0], "ascending")])
    return table.take(order[: limit_of(top)])
