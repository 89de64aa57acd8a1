"""How compiled code is declared here.

Numba is imported when a kernel is first called, since a stored list needs none and the import
takes longer than the rest of the command. Kernels call each other by bare name.

This module uses what Numba does not document: the options `_nrt`, `no_cpython_wrapper` and
`no_cfunc_wrapper`, which shorten compiling, and that a cached kernel is named by `__qualname__`.
Only `kernel_cache.py` does so too.
"""

import threading
import zlib
from collections.abc import Callable
from operator import gt
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from seealso.sparse.kernel_cache import keep_on_disk

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])
Room = TypeVar("Room")
Number = float | np.floating[Any]

# Numba compiles a function anew for each integer type or constant that it is given, unless in this.
variable: Callable[[Any], int] = np.int64  # type: ignore[assignment]

# Sums may be reordered, which lets them vectorise; NaN keeps its meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "no_cfunc_wrapper": True,
    "fastmath": {"reassoc", "contract", "arcp"},
    "error_model": "numpy",
}
_declaring = threading.RLock()
_threads: Any = threading.local()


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
            # Numba watches only a kernel's own file, and would serve stale code of what it uses.
            sources = Path(function.__code__.co_filename).read_bytes()
            for name in filter(names.__contains__, function.__code__.co_names):
                if isinstance(names[name], _Deferred):
                    names[name] = names[name]._declared()
                if isinstance(names[name], np.ndarray | np.generic | int | float):
                    sources += np.asarray(names[name]).tobytes()
                sources += getattr(names[name], "sources", b"")
            checksum = f"_{zlib.crc32(sources):08x}"
            function.__qualname__ += checksum
            compiled: Any
            if self._options is None:
                compiled = numba.extending.intrinsic(function)
            else:
                compiled = numba.njit(**_OPTIONS, **self._options)(function)
                if "no_cpython_wrapper" not in self._options:  # A leaf is kept within its callers.
                    keep_on_disk(compiled)
            compiled.sources = checksum.encode()
            self._compiled = names[function.__name__] = compiled  # Its module calls it directly.
            return compiled


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the GIL.

    It is given every array that it fills. Code that makes none compiles several times faster.
    """
    return cast(Function, _Deferred(function, {"_nrt": False}))


def leaf(function: Function) -> Function:
    """The same for a function that only kernels call."""
    return cast(Function, _Deferred(function, {"no_cpython_wrapper": True, "_nrt": False}))


def allocating_kernel(function: Function) -> Function:
    return cast(Function, _Deferred(function, {}))


def allocating_leaf(function: Function) -> Function:
    return cast(Function, _Deferred(function, {"no_cpython_wrapper": True}))


def intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    """For kernels to call: the function gives Numba a signature and a writer of LLVM code."""
    return _Deferred(function, None)


def scratch(name: str, size: int, dtype: DTypeLike = np.float32) -> Array:
    """This thread's array of that name: `size` zeros at first, and then as its users leave it."""
    held = _threads.__dict__.get(name)
    if held is None or len(held) < size:
        held = _threads.__dict__[name] = np.zeros(size + size // 4, dtype)
    return held[:size]


def room_for(make: Callable[..., Room], *sizes: int) -> Room:
    """The same for several arrays: what `make` has given for these sizes or larger ones."""
    held = _threads.__dict__.get(make)
    if held is None or any(map(gt, sizes, held[0])):
        enough = [*map(max, (size + size // 4 for size in sizes), held[0] if held else sizes)]
        held = _threads.__dict__[make] = enough, make(*enough)
    return held[1]
