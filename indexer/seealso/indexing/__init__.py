"""Making, changing and looking after an index folder."""

from seealso.indexing.additions import Update, add
from seealso.indexing.backups import backup, restore
from seealso.indexing.dumps import dump
from seealso.indexing.full_import import Summary, build_index
from seealso.indexing.integrity import Faults, check
from seealso.indexing.rebuilds import rebuild, rebuild_due, rebuild_if_due, verify_or_rebuild
from seealso.indexing.source_sync import sync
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
