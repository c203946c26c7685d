"""Chooses documents by their id, time, group and metadata."""

import operator
import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.memory import remembered
from setphrase.core.arrays import Bools
from setphrase.core.errors import SetphraseError
from setphrase.corpus.store.manifest import Segment
from setphrase.corpus.store.snapshot import Snapshot
from setphrase.corpus.tokens.spelling import encodable

# Conditions such as "level=B2", or each field's value or values.
Where = str | Iterable[str] | Mapping[str, Any] | None
_COLUMNS = ("id", "group", "time")
_CONDITION = re.compile(r"(.+?)(!=|<=|>=|==?|<|>)(.*)", re.DOTALL)
_NUMBER = r"^[+-]?(?:\d+\.?\d*|\.\d+)$"
_ORDERS = {"<": "less", "<=": "less_equal", ">": "greater", ">=": "greater_equal"}
_LISTED = 20


class Condition(NamedTuple):
    field: str
    operator: str
    value: str

    def __str__(self) -> str:
        return "".join(self)


# A document must meet them all, but only one of several `=` on the same field.
Subcorpus = tuple[Condition, ...]


def subcorpus_of(group: str | None, where: Where) -> Subcorpus:
    found = [] if group is None else [("group", "=", group)]
    if isinstance(where, Mapping):
        for field, values in where.items():
            is_several = isinstance(values, Iterable) and not isinstance(values, str)
            found += [(field, "=", str(value)) for value in (values if is_several else [values])]
    else:
        for text in [where] if isinstance(where, str) else where or ():
            if not (match := _CONDITION.fullmatch(text)):
                raise SetphraseError(f"{text!r} is not a condition such as level=B2 or year>=1990.")
            found.append((match[1], match[2].replace("==", "="), match[3].strip()))
    conditions = (Condition(encodable(f).strip().lower(), o, encodable(v)) for f, o, v in found)
    return tuple(sorted(set(conditions)))


def field_values(snapshot: Snapshot, segment: Segment, field: str) -> pa.StringArray:
    """Each document's, as text. A field's name is matched in either case."""
    key = "values", field.lower()
    return remembered(snapshot, key, lambda: _values(snapshot, segment, key[1]), segment.name)


def _values(snapshot: Snapshot, segment: Segment, field: str) -> pa.StringArray:
    if field in _COLUMNS:
        values = snapshot.read("documents", [segment.name], [field])[0].combine_chunks()
        return pc.strftime(values, "%Y-%m-%dT%H:%M:%S") if field == "time" else values
    pairs = metadata_pairs(snapshot, segment)
    pairs = pairs.filter(pc.equal(pc.utf8_lower(pairs["field"]), field)).combine_chunks()
    places = pc.index_in(pa.array(np.arange(segment.documents)), pairs["document"])
    return pairs["value"].take(places).combine_chunks()


def metadata_pairs(snapshot: Snapshot, segment: Segment) -> pa.Table:
    """A row for each field of each document."""
    maps = snapshot.read("documents", [segment.name], ["metadata"])[0].combine_chunks()
    lists = maps.cast(pa.list_(pa.struct([("key", pa.string()), ("value", pa.string())])))
    columns = [pc.list_parent_indices(lists), *lists.flatten().flatten()]
    return pa.table(columns, ["document", "field", "value"])


def chosen_documents(snapshot: Snapshot, segment: Segment, subcorpus: Subcorpus) -> Bools:
    is_chosen = np.ones(segment.documents, bool)
    for (field, sign), alike in groupby(subcorpus, operator.itemgetter(0, 1)):
        values = field_values(snapshot, segment, field)
        meeting = [
            np.asarray(_meets(values, condition).fill_null(sign == "!=")) for condition in alike
        ]
        is_chosen &= np.any(meeting, axis=0) if sign == "=" else np.all(meeting, axis=0)
    return is_chosen


def _meets(values: pa.StringArray, condition: Condition) -> pa.BooleanArray:
    field, sign, value = condition
    function = _ORDERS.get(sign, "equal" if sign == "=" else "not_equal")
    if field == "time":
        # So that 2020-03 stands for the whole month.
        values, value = pc.utf8_slice_codeunits(values, 0, len(value)), value.replace(" ", "T")
    elif sign in _ORDERS and re.match(_NUMBER, value):
        numbers = pc.if_else(pc.match_substring_regex(values, _NUMBER), values, None)
        return pc.call_function(function, [numbers.cast(pa.float64()), pa.scalar(float(value))])
    return pc.call_function(function, [values, pa.scalar(value)])


def list_fields(snapshot: Snapshot) -> pa.Table:
    """A row for each value of the group and of each other field, with its documents and words."""
    names = ["field", "value", "documents", "words"]
    tables = [pa.table([pa.array([], t) for t in ("string", "string", "int64", "int64")], names)]
    for segment in snapshot.manifest.segments:
        words, pairs = snapshot.index(segment).document_words(), metadata_pairs(snapshot, segment)
        groups = field_values(snapshot, segment, "group")
        for fields, values, sizes in (
            (pa.repeat("group", len(groups)), groups, words),
            (pairs["field"], pairs["value"], words[pairs["document"].to_numpy()]),
        ):
            columns = [fields, values, np.ones(len(sizes), np.int64), sizes.astype(np.int64)]
            tables.append(_by_value(pa.table(columns, names).drop_null()))
    return _by_value(pa.concat_tables(tables)).sort_by([(name, "ascending") for name in names[:2]])


def _by_value(rows: pa.Table) -> pa.Table:
    sums = rows.group_by(["field", "value"]).aggregate([("documents", "sum"), ("words", "sum")])
    return sums.rename_columns(rows.column_names)


def field_names(snapshot: Snapshot) -> list[str]:
    """Of the fields besides the id, group and time."""

    def names() -> list[str]:
        own = (metadata_pairs(snapshot, s)["field"].unique() for s in snapshot.manifest.segments)
        return sorted({name for some in own for name in some.to_pylist()})

    return remembered(snapshot, "field names", names)


def check_field(snapshot: Snapshot, field: str) -> None:
    known = {*_COLUMNS, *(() if field.lower() in _COLUMNS else field_names(snapshot))}
    if field.lower() not in map(str.lower, known):
        raise SetphraseError(f"{snapshot.path} has no field {field!r}. Its fields: {_some(known)}.")


def empty_subcorpus_error(snapshot: Snapshot, subcorpus: Subcorpus) -> SetphraseError:
    for field, sign, value in subcorpus:
        check_field(snapshot, field)
        own = (field_values(snapshot, segment, field) for segment in snapshot.manifest.segments)
        known = {text for values in own for text in values.drop_null().unique().to_pylist()}
        if sign == "=" and field != "time" and value not in known:
            plural = "groups" if field == "group" else "values"
            return SetphraseError(
                f"{snapshot.path} has no {field} {value!r}. Its {plural}: {_some(known)}."
            )
    return SetphraseError(
        f"No document of {snapshot.path} has {' and '.join(map(str, subcorpus))}."
    )


def _some(names: set[str]) -> str:
    return ", ".join(repr(name[:40]) for name in sorted(names)[:_LISTED]) or "none"
