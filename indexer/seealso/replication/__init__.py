"""Publishing an index to a folder or to S3, and following it from there.

A published index is one object, `version`, and the chunks that it names. A chunk is named by its
contents and never changes. The publisher sends the new chunks, replaces `version` in one step, and
then deletes the chunks that it no longer names, so nothing that was erased stays behind.
"""

from seealso.replication.bucket import StorageError, check_url, is_published, name_of
from seealso.replication.follower import Follower, restore
from seealso.replication.publisher import Publication, Publisher, publish
from seealso.storage.replica_store import ReadOnlyReplica

__all__ = [
    "Follower",
    "Publication",
    "Publisher",
    "ReadOnlyReplica",
    "StorageError",
    "check_url",
    "is_published",
    "name_of",
    "publish",
    "restore",
]
