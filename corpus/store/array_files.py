"""Arrays of different lengths in one Arrow IPC file, which can be mapped and read in place."""

from collections.abc import Mapping
from typing import IO, Any

import pyarrow as pa


def write_arrays(
    sink: IO[bytes] | pa.NativeFile, arrays: Mapping[str, Any], notes: dict[str, str] | None = None
) -> None:
    """As one uncompressed row of lists."""
    lists = {name: pa.ListArray.from_arrays([0, len(v)], v) for name, v in arrays.items()}
    table = pa.table(lists, metadata=notes)
    with pa.ipc.new_file(sink, table.schema) as writer:
        writer.write(table)
