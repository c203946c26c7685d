"""All use of Numba. It is imported when the first kernel is compiled or loaded."""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import its whole compiler, which takes a third of a second."""
        rtsys.initialize(context)
        with suppress(OSError):
            if loaded := self._load_overload(signature, context):
                return loaded
        _announce()
        return None


@cache
def _announce() -> None:
    if sys.stderr and sys.stderr.isatty():
        logging.getLogger("setphrase").info("Compiling, which only the first run has to do.")


def dispatcher_for(function: Callable[..., Any], fastmath: bool) -> Any:
    compiled = numba.njit(
        nogil=True, error_model="numpy", fastmath=fastmath, no_cfunc_wrapper=True
    )(function)
    # With nowhere to write, as under a read-only install and HOME, each process compiles afresh.
    with suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return compiled


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(context: Any, array: Any, index: Any) -> Any:
    def generate(target: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = target.make_array(array)(target, builder, arguments[0]).data
        offset = target.cast(builder, arguments[1], index, numba.intp)
        address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # To read, keep close, data.
        call = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        builder.call(
            cgutils.get_or_insert_function(builder.module, call, "llvm.prefetch.p0"),
            [address, *flags],
        )

    return numba.void(array, index), generate
