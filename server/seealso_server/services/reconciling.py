"""PageService's calls that show how far the index is in step with its site."""

from msgspec import to_builtins

from seealso.indexing import sources_of
from seealso.queries import MAX_K, check_page_size
from seealso.serving import page_digests
from seealso_client.v1 import pages_pb2 as pb
from seealso_server.admission import Deadline
from seealso_server.process.served_index import ServedIndex
from seealso_server.services.endpoint import answers


@answers("ListPages", "write", cost=lambda request: "bulk")
def list_pages(
    served: ServedIndex, request: pb.ListPagesRequest, deadline: Deadline
) -> pb.ListPagesResponse:
    k = request.k or MAX_K
    check_page_size(k, 0)
    found = page_digests(served.index, request.after, k + 1)
    pages = (pb.PageDigest(**page._asdict()) for page in found[:k])
    return pb.ListPagesResponse(pages=pages, more=len(found) > k)


@answers("ListSources", "write")
def list_sources(
    served: ServedIndex, request: pb.ListSourcesRequest, deadline: Deadline
) -> pb.ListSourcesResponse:
    states = [source.state() for source in sources_of(served.index.folder)]
    return pb.ListSourcesResponse(sources=to_builtins(states))
