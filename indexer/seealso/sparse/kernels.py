"""How compiled code is declared here.

Numba is imported when a kernel is first called, since a stored list needs none and the import
takes longer than the rest of the command. Kernels call each other by bare name.
"""

import threading
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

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
_declaring = threading.RLock()
_threads = threading.local()


class _Deferred:
    def __init__(self, function: Any, options: dict[str, Any] | None) -> None:
        self._function, self._options = function, options
        self._compiled: Any = None

    def __call__(self, *arguments: Any) -> Any:
        return (self._compiled or self._declared())(*arguments)

    def _declared(self) -> Any:
        import numba.extending

        with _declaring:
            if self._compiled:
                return self._compiled
            function, names = self._function, self._function.__globals__
            # Numba watches only a kernel's own file, and would serve stale code of what it calls.
            sources = Path(function.__code__.co_filename).read_bytes()
            for name in filter(names.__contains__, function.__code__.co_names):
                if isinstance(names[name], _Deferred):
                    names[name] = names[name]._declared()
                sources += getattr(names[name], "sources", b"")
            checksum = f"_{zlib.crc32(sources):08x}"
            function.__qualname__ += checksum
            compiled: Any
            if self._options is None:
                compiled = numba.extending.intrinsic(function)
            else:
                compiled = numba.njit(**_OPTIONS, **self._options)(function)
            compiled.sources = checksum.encode()
            self._compiled = compiled
            return compiled


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the GIL."""
    return cast(Function, _Deferred(function, {"cache": True}))


def inner(function: Function) -> Function:
    """Compile a function that only kernels call. Without a Python entry it compiles faster."""
    return cast(Function, _Deferred(function, {"no_cpython_wrapper": True}))


def leaf(function: Function) -> Function:
    """An `inner` function that makes no array, and so need not count references to any."""
    return cast(Function, _Deferred(function, {"no_cpython_wrapper": True, "_nrt": False}))


def scratch(name: str, size: int, dtype: DTypeLike = np.float32) -> Array:
    """This thread's array of that name: `size` zeros, which the user has to leave zero."""
    held = _threads.__dict__.get(name)
    if held is None or len(held) < size:
        held = _threads.__dict__[name] = np.zeros(2 * size, dtype)
    return held[:size]


def _prefetch_instruction(typing_context: Any, address: Any) -> Any:
    import numba
    from llvmlite import ir
    from numba.core import cgutils

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, whole = builder.inttoptr(arguments[0], cgutils.voidptr_t), cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, whole, whole, whole])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind)
        builder.call(function, [pointer, whole(0), whole(3), whole(1)])  # Read, keep, data.

    return numba.void(address), generate


_prefetch = _Deferred(_prefetch_instruction, None)


@leaf
def prefetch(bounds: Array, cells: Array, numbers: Array, most_cells: int) -> None:
    """Ask for the starts of many rows at once. On a large site each would miss the cache."""
    for number in numbers:
        start = bounds[number, 0]
        for cell in range(start, min(bounds[number, 1], start + most_cells), 8):
            _prefetch(np.int64(cells.ctypes.data) + 8 * cell)
