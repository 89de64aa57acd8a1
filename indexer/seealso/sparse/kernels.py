"""How compiled code is declared here."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])
Number = float | np.floating[Any]

# Numba compiles a function anew for each integer constant that it is given, unless wrapped in this.
variable: Callable[[int], int] = np.int64  # type: ignore[assignment]

# Sums may be reordered, which lets them vectorise; NaN keeps its meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "no_cfunc_wrapper": True,
    "fastmath": {"reassoc", "contract", "arcp"},
    "error_model": "numpy",
}
_INNER_OPTIONS: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}
_LEAF_OPTIONS: dict[str, Any] = {**_INNER_OPTIONS, "_nrt": False}


_SOURCES = zlib.crc32(
    b"".join(
        path.read_bytes()
        for package in ("sparse", "vectors", "graph", "ranking")
        for path in sorted((Path(__file__).parents[1] / package).glob("*.py"))
    )
)


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the GIL."""
    # Numba watches only the kernel's own file, and would serve stale code of those that it calls.
    function.__qualname__ += f"_{_SOURCES:08x}"
    return numba.njit(cache=True, **_OPTIONS)(function)


def inner(function: Function) -> Function:
    """Compile a function that only kernels call. Without a Python entry it compiles faster."""
    return numba.njit(**_INNER_OPTIONS)(function)


def leaf(function: Function) -> Function:
    """An `inner` function that makes no array, and so need not count references to any."""
    return numba.njit(**_LEAF_OPTIONS)(function)


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, whole = builder.inttoptr(arguments[0], cgutils.voidptr_t), cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, whole, whole, whole])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind)
        builder.call(function, [pointer, whole(0), whole(3), whole(1)])  # Read, keep, data.

    return numba.void(address), generate


@leaf
def prefetch(bounds: Array, cells: Array, numbers: Array, most_cells: int) -> None:
    """Ask for the starts of many rows at once. On a large site each would miss the cache."""
    for number in numbers:
        start = bounds[number, 0]
        for cell in range(start, min(bounds[number, 1], start + most_cells), 8):
            _prefetch(np.int64(cells.ctypes.data) + 8 * cell)  # type: ignore[call-arg]
