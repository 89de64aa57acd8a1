"""Clients for a seealso server. They need only grpcio and protobuf."""

from seealso_client import changes, errors
from seealso_client.calls.related import query
from seealso_client.clients import AsyncClient, Client
from seealso_client.errors import ClientError, UnknownTitle
from seealso_client.v1.list_options import ListOptions
from seealso_client.v1.pages_pb2 import Entry, Page
from seealso_client.v1.ratings_pb2 import Item

__all__ = [
    "AsyncClient",
    "Client",
    "ClientError",
    "Entry",
    "Item",
    "ListOptions",
    "Page",
    "UnknownTitle",
    "changes",
    "errors",
    "query",
]
