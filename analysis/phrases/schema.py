"""The columns of the inventory."""

import pyarrow as pa

from setphrase.models.counts.measures import MEASURES

_COUNTED = pa.list_(pa.struct({"text": pa.string(), "count": pa.int64()}))
SCHEMA = pa.schema(
    {
        "phrase": pa.string(),
        "kind": pa.string(),
        "count": pa.int64(),
        "independent": pa.int64(),
        "marked": pa.int64(),
        "per_million": pa.float64(),
        "documents": pa.int64(),
        "dp": pa.float64(),
        "salience": pa.float64(),
        **dict.fromkeys(MEASURES, pa.float64()),
        "variants": _COUNTED,
        "fillers": _COUNTED,
        "slot_entropy": pa.float64(),
        "example": pa.string(),
        # The variants as tokens, by which their uses are found.
        "spellings": pa.list_(pa.string()),
    }
)
