"""The ways that loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS = {"cache": True, "nogil": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile once per install, and run without the GIL so that threads can share the work.

    Numba's cache watches only a kernel's own file, so a kernel calls no kernel of another file.
    """
    return cast(Function, numba.njit(**_OPTIONS)(function))


def approximate_kernel(function: Function) -> Function:
    """A kernel whose floating-point sums may be reordered, so that they vectorise."""
    return cast(Function, numba.njit(**_OPTIONS, fastmath=True)(function))
