"""Loops that Numba compiles, except for an input so small that Python is done sooner."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

from setphrase.core import interpreter

Function = TypeVar("Function", bound=Callable[..., Any])
# How many steps ahead a loop prefetches.
LOOKAHEAD = 16
_CHARACTERS_A_CALL = 200
# Python takes as long over this many characters as Numba takes to load what it has compiled.
_TINY = 2000


class Allowance:
    """How many more characters this process may work on without compiling."""

    characters = 0 if os.environ.get("SETPHRASE_ALWAYS_COMPILE") else 40_000


_small_size: ContextVar[int | None] = ContextVar("small_size", default=None)
_compiling = threading.RLock()


@contextmanager
def input_size(characters: int) -> Iterator[None]:
    """Says how much text the kernels in this block will work on."""
    Allowance.characters -= characters + _CHARACTERS_A_CALL
    token = _small_size.set(characters if Allowance.characters > 0 else None)
    try:
        yield
    finally:
        _small_size.reset(token)


def always_compile() -> None:
    """For a process that will run for long, and had better wait now than in the middle."""
    Allowance.characters = 0


def preload() -> None:
    """Imports Numba beside work that doesn't need the GIL."""
    threading.Thread(target=import_module, args=[f"{__package__}.jit"]).start()


def prefetch(array: Any, index: Any) -> None:
    """Inside a kernel, ask the processor to start loading `array[index]`. Any index is safe."""


class _Kernel:
    def __init__(self, function: Any, fastmath: bool) -> None:
        self._function, self._fastmath = function, fastmath
        self._compiled: Any = None
        self._interpreted: Any = None

    def __call__(self, *arguments: Any) -> Any:
        size = None if self._compiled or self._fastmath else _small_size.get()
        if size is not None and (size < _TINY or not self._is_on_disk):
            return interpreter.call(self.interpreted(), arguments)
        return (self._compiled or self.compiled())(*arguments)

    @cached_property
    def _is_on_disk(self) -> bool:
        file = Path(self._function.__code__.co_filename)
        return any(file.parent.glob(f"__pycache__/{file.stem}.{self._function.__name__}-*.nbi"))

    def interpreted(self) -> Any:
        if not self._interpreted:
            self._interpreted = self._linked(_Kernel.interpreted, np=interpreter.NUMPY)
        return self._interpreted

    def compiled(self) -> Any:
        with _compiling:
            if not self._compiled:
                from setphrase.core import jit

                function = self._linked(_Kernel.compiled, prefetch=jit.prefetch)
                self._compiled = jit.dispatcher_for(function, self._fastmath)
        return self._compiled

    def _linked(self, version: Callable[["_Kernel"], Any], **names: Any) -> Any:
        """A copy of the function, which calls this version of other kernels."""
        code, known = self._function.__code__, self._function.__globals__
        called = {n: version(k) for n in code.co_names if isinstance(k := known.get(n), _Kernel)}
        return FunctionType(code, known | called | names, argdefs=self._function.__defaults__)


def kernel(function: Function) -> Function:
    """Compiled once per install, and run without the GIL so that threads can share the work.

    Numba's cache watches only a kernel's own file, so a kernel calls no kernel of another file.
    """
    return cast(Function, _Kernel(function, fastmath=False))


def approximate_kernel(function: Function) -> Function:
    """A kernel whose floating-point sums may be reordered, so that they vectorise."""
    return cast(Function, _Kernel(function, fastmath=True))
