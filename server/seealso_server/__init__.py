"""Serves an index over gRPC and HTTP.

with Server("wiki.index", port=0) as server, Client(server.address) as client:
    client.related("otter")
"""

from seealso_server.auth.keys import Key
from seealso_server.options import ServerOptions
from seealso_server.process.supervisor import Server

__all__ = ["Key", "Server", "ServerOptions"]
