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


def ranked(table: pa.Table, sort: str | None, top: int | None) -> pa.Table:
    """Numbers go down and text goes up, unless `sort` ends in :asc or :desc.

    Ties go by the first column.
    """
    if sort is None:
        return table[: limit_of(top)]
    name, way = sort.rsplit(":", 1) if sort.endswith((":asc", ":desc")) else (sort, "")
    names = [field.name for field in table.schema if not pa.types.is_nested(field.type)]
    column = name if name in names else {measure_key(n): n for n in names}.get(measure_key(name))
    check_choice("measure", column or name, names)
    values = table[column]
    is_text = pa.types.is_string(values.type)
    keys = pa.table([pc.utf8_lower(values) if is_text else values, table[0]], ["key", "tie"])
    is_rising = way == "asc" or (is_text and not way)
    order = [("key", "ascending" if is_rising else "descending"), ("tie", "ascending")]
    return table.take(pc.sort_indices(keys, order)[: limit_of(top)])
