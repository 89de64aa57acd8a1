"""Making, changing and looking after an index folder."""

from seealso.indexing.backups import Faults, backup, check, dump, restore
from seealso.indexing.descriptions import patterns_of, settings_of, sources_of
from seealso.indexing.edits import edit
from seealso.indexing.freshness import rebuild_due, rebuild_if_due
from seealso.indexing.full_import import Summary, build_index
from seealso.indexing.guard import Impact
from seealso.indexing.inputs import NO_SOURCES
from seealso.indexing.rebuilds import rebuild, verify_or_rebuild
from seealso.indexing.updates import Update, add, sync, sync_all, unfollow, watch
from seealso.storage.locks import serving

__all__ = [
    "NO_SOURCES",
    "Faults",
    "Impact",
    "Summary",
    "Update",
    "add",
    "backup",
    "build_index",
    "check",
    "dump",
    "edit",
    "patterns_of",
    "rebuild",
    "rebuild_due",
    "rebuild_if_due",
    "restore",
    "serving",
    "settings_of",
    "sources_of",
    "sync",
    "sync_all",
    "unfollow",
    "verify_or_rebuild",
    "watch",
]
