"""Making, changing and looking after an index folder."""

from seealso.indexing.importing import Summary, build_index
from seealso.indexing.rebuilding import rebuild, rebuild_due, verify_or_rebuild
from seealso.storage.locks import serving

__all__ = ["Summary", "build_index", "rebuild", "rebuild_due", "serving", "verify_or_rebuild"]
