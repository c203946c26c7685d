"""Runs a kernel as plain Python, with Numba's arithmetic.

Numba widens an array's integers to 64 bits when it reads them. NumPy doesn't, and would overflow.
"""

from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

_NARROW = frozenset(
    {np.bool_, np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32}
)
_item_at = np.ndarray.__getitem__


class _Array(np.ndarray[Any, Any]):
    def __getitem__(self, key: Any) -> Any:
        item = _item_at(self, key)
        return int(item) if type(item) in _NARROW else item

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))


def _viewed(value: Any, kind: type) -> Any:
    if isinstance(value, tuple):
        items = [_viewed(item, kind) for item in value]
        return getattr(value, "_make", tuple)(items)
    if type(value) in _NARROW:
        return int(value)
    return value.view(kind) if isinstance(value, np.ndarray) else value


def _allocator(name: str) -> Callable[..., Any]:
    return lambda *arguments: getattr(np, name)(*arguments).view(_Array)


class _Unsigned(np.uint64):
    def __new__(cls, value: Any) -> Any:
        return np.uint64(int(value) % 2**64)


NUMPY = SimpleNamespace(
    **vars(np)
    | {n: _allocator(n) for n in ("empty", "full", "ones", "zeros")}
    # A kernel's lists hold integers, though NumPy would take an empty one for floats.
    | {"uint64": _Unsigned, "array": lambda items: np.array(items, np.int64)}
)


def call(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    with np.errstate(all="ignore"):
        return _viewed(function(*_viewed(arguments, _Array)), np.ndarray)
