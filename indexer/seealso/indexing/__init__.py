"""Making, changing and looking after an index folder."""

from seealso.indexing.adding import Update, add
from seealso.indexing.backups import backup, restore
from seealso.indexing.checking import Faults, check
from seealso.indexing.dumping import dump
from seealso.indexing.importing import Summary, build_index
from seealso.indexing.rebuilding import rebuild, rebuild_due, rebuild_if_due, verify_or_rebuild
from seealso.indexing.syncing import sync
from seealso.storage.locks import serving

__all__ = [
    "Faults",
    "Summary",
    "Update",
    "add",
    "backup",
    "build_index",
    "check",
    "dump",
    "rebuild",
    "rebuild_due",
    "rebuild_if_due",
    "restore",
    "serving",
    "sync",
    "verify_or_rebuild",
]
