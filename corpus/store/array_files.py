"""Arrays of different lengths in one Arrow IPC file, which can be mapped and read in place."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa


def as_one_row(arrays: Mapping[str, Any], notes: dict[str, str] | None = None) -> pa.Table:
    lists = {name: pa.ListArray.from_arrays([0, len(v)], v) for name, v in arrays.items()}
    return pa.table(lists, metadata=notes)


def write_uncompressed(sink: pa.NativeFile, table: pa.Table) -> None:
    with pa.ipc.new_file(sink, table.schema) as writer:
        writer.write(table)
