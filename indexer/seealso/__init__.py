"""Related titles for wikis, sözlük sites, docs sites, blogs and catalogues.

>>> seealso.build_index(["pages.jsonl"], "site.index")
>>> with seealso.Index("site.index") as index:
...     index.related("otter", k=5)
"""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from seealso.errors import SeealsoError, UnknownTitle
from seealso.frames import to_frame
from seealso.pages import Entry, Link, Page
from seealso.queries import ListOptions
from seealso.settings import Settings

if TYPE_CHECKING:
    from seealso.index import Index
    from seealso.indexing import build_index

__all__ = [
    "Entry",
    "Index",
    "Link",
    "ListOptions",
    "Page",
    "SeealsoError",
    "Settings",
    "UnknownTitle",
    "build_index",
    "to_frame",
]
_SLOW_TO_IMPORT = {"Index": "seealso.index", "build_index": "seealso.indexing"}

if sys.platform == "darwin":
    # The wheels of FAISS and scikit-learn each bring an OpenMP. The second to start aborts unless
    # it is allowed, and the two can crash when they start threads. seealso has its own threads.
    os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "True")
    os.environ.setdefault("OMP_NUM_THREADS", "1")


def __getattr__(name: str) -> Any:
    if name not in _SLOW_TO_IMPORT:
        raise AttributeError(f"module 'seealso' has no attribute {name!r}")
    return getattr(import_module(_SLOW_TO_IMPORT[name]), name)
