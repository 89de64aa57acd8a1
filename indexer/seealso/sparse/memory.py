"""Reading and writing memory by address, which kernels need and Numba lacks."""

from typing import Any

import numpy as np

from seealso.sparse.kernels import Array, intrinsic, leaf


@intrinsic
def load_word(typing_context: Any, address: Any) -> Any:
    import numba

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(builder.inttoptr(arguments[0], arguments[0].type.as_pointer()), align=1)

    return numba.int64(numba.int64), generate


@intrinsic
def store_word(typing_context: Any, address: Any, word: Any) -> Any:
    import numba

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.inttoptr(arguments[0], arguments[1].type.as_pointer())
        builder.store(arguments[1], pointer, align=1)

    return numba.void(numba.int64, numba.int64), generate


@intrinsic
def prefetch(typing_context: Any, address: Any) -> Any:
    """Start to load what will be read soon. On a large site each row would miss the cache."""
    import numba
    from llvmlite import ir

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, whole = builder.inttoptr(arguments[0], ir.IntType(8).as_pointer()), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, whole, whole, whole])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind)
        builder.call(function, [pointer, whole(0), whole(3), whole(1)])  # Read, keep, data.

    return numba.void(numba.int64), generate


@leaf
def address_of(array: Array) -> int:
    return int(np.int64(array.ctypes.data))
