"""The ways that loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])
# How many steps ahead a loop prefetches.
LOOKAHEAD = 16


def kernel(function: Function, *, fastmath: bool = False) -> Function:
    """Compile once per install, and run without the GIL so that threads can share the work.

    Numba's cache watches only a kernel's own file, so a kernel calls no kernel of another file.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    # With nowhere to write, as under a read-only install and HOME, each process compiles afresh.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(Function, compiled)


def approximate_kernel(function: Function) -> Function:
    """A kernel whose floating-point sums may be reordered, so that they vectorise."""
    return kernel(function, fastmath=True)


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(context: Any, array: Any, index: Any) -> Any:
    """Inside a kernel, ask the processor to start loading `array[index]`. Any index is safe."""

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


prefetch = cast(Callable[[Any, Any], None], _prefetch)
