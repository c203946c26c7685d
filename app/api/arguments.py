"""Argument types and defaults that the interfaces share."""

from collections.abc import Iterable

from setphrase.core.paths import PathLike

Paths = PathLike | Iterable[PathLike]


def as_list(paths: Paths) -> list[PathLike]:
    return list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
