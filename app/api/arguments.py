"""Argument types and defaults that the interfaces share."""

import os
from collections.abc import Iterable

from setphrase.corpus.locations import PathLike

Paths = PathLike | Iterable[PathLike]


def as_list(paths: Paths) -> list[PathLike]:
    return list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
