"""How compiled code is declared here, and the selection that every search ends with."""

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


_SOURCES = zlib.crc32(
    b"".join(
        path.read_bytes()
        for package in ("vectors", "graph", "ranking")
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


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, whole = builder.inttoptr(arguments[0], cgutils.voidptr_t), cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, whole, whole, whole])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind)
        builder.call(function, [pointer, whole(0), whole(3), whole(1)])  # Read, keep, data.

    return numba.void(address), generate


@inner
def prefetch(bounds: Array, cells: Array, numbers: Array, most_cells: int) -> None:
    """Ask for the starts of many rows at once. On a large site each would miss the cache."""
    for number in numbers:
        start = bounds[number, 0]
        for cell in range(start, min(bounds[number, 1], start + most_cells), 8):
            _prefetch(np.int64(cells.ctypes.data) + 8 * cell)  # type: ignore[call-arg]


@inner
def sift_down(values: Array, ids: Array, size: int, value: Number, new_id: int) -> None:
    """Replace the root of a heap whose root is its worst: lowest value, then highest id."""
    at = 0
    while True:
        child = 2 * at + 1
        if child >= size:
            break
        other = child + 1
        if other < size and (
            values[other] < values[child]
            or (values[other] == values[child] and ids[other] > ids[child])
        ):
            child = other
        if value < values[child] or (value == values[child] and new_id > ids[child]):
            break
        values[at] = values[child]
        ids[at] = ids[child]
        at = child
    values[at] = value
    ids[at] = new_id


@inner
def best(ids: Array, values: Array, k: int) -> tuple[Array, Array]:
    """Return the k highest positive values with their ids, best first, ties by lower id."""
    size = min(k, len(ids))
    top_ids = np.empty(size, np.int32)
    top_values = np.empty(size, np.float32)
    if size == 0:
        return top_ids, top_values
    for at in range(size):
        top_ids[at] = -1
        top_values[at] = 0
    for at in range(len(ids)):
        value = values[at]
        if value > top_values[0] or (value == top_values[0] and ids[at] < top_ids[0]):
            sift_down(top_values, top_ids, size, value, ids[at])
    for last in range(size - 1, 0, -1):
        value, last_id = top_values[last], top_ids[last]
        top_values[last], top_ids[last] = top_values[0], top_ids[0]
        sift_down(top_values, top_ids, last, value, last_id)
    while size > 0 and top_ids[size - 1] < 0:
        size -= 1
    return top_ids[:size], top_values[:size]
