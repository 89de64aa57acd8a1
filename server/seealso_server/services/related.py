"""RelatedService."""

from functools import lru_cache
from typing import Any

from msgspec import to_builtins

from seealso import Index
from seealso.changes import MAX_VECTOR_LENGTH
from seealso.errors import BadInput, TooLarge, UnknownTitle
from seealso.queries import (
    DECLARATIONS,
    MAX_EXAMPLES,
    MAX_K,
    ListOptions,
    check_page_size,
)
from seealso.ratings import Mix
from seealso_client.v1 import related_pb2 as pb
from seealso_server.admission import Deadline
from seealso_server.failures import Failure
from seealso_server.process.served_index import ServedIndex
from seealso_server.services.endpoint import (
    DEFAULT_K,
    DEFAULT_LONG_K,
    Cost,
    answers,
    at_most,
    enum_name,
    steps,
)
from seealso_server.services.list_messages import list_message

MAX_BATCH = 1_000
MAX_BATCH_ANSWERS = 100_000
MAX_PAIRS = 10_000
_PAIRS_A_STEP = 500
_LISTS_A_SNAPSHOT = 20  # A snapshot takes time to open, but must not stay open for long.
_DEFAULT_SOURCES = 5
_PLAIN_FIELDS = {"title", "k", "offset", "exclude_linked"}
_PLAIN_DEPTH = 50
_USUAL_WEIGHT = 2_000
_COSTLY_FACTOR = 5
_FIELDS = pb.RelatedTitlesRequest.DESCRIPTOR.fields_by_name
_MOST = {"titles": MAX_EXAMPLES, "unlike": MAX_EXAMPLES, "vector": MAX_VECTOR_LENGTH} | {
    name: declared.most for name, declared in DECLARATIONS.items() if declared.repeated
}


def _list_cost(request: pb.RelatedTitlesRequest) -> Cost:
    depth = request.k + request.offset
    if depth <= _PLAIN_DEPTH and all(f.name in _PLAIN_FIELDS for f, _ in request.ListFields()):
        return "plain"
    return "bulk" if request.exact or _weight(request) > _USUAL_WEIGHT else "usual"


def _batch_cost(request: pb.BatchRelatedTitlesRequest) -> Cost:
    heavy = any(one.exact for one in request.requests)
    return "bulk" if heavy or sum(map(_weight, request.requests)) > _USUAL_WEIGHT else "usual"


def _weight(request: pb.RelatedTitlesRequest) -> int:
    """The work of a list, roughly, in answers."""
    depth = max(request.k + request.offset, DEFAULT_K)
    examples = 1 + len(request.titles) + len(request.unlike)
    return depth * examples * (_COSTLY_FACTOR if request.reasons or request.diversity else 1)


def _repeatable(request: pb.RelatedTitlesRequest) -> bool:
    return request.model != pb.MODEL_TOGETHER  # It learns from events a little after they come.


@answers("RelatedTitles", "read", cost=_list_cost, repeatable=_repeatable)
def related_titles(
    served: ServedIndex, request: pb.RelatedTitlesRequest, deadline: Deadline
) -> pb.RelatedTitlesResponse:
    return one_list(served.index, request)


def one_list(index: Index, request: Any) -> pb.RelatedTitlesResponse:
    """Answer a RelatedTitlesRequest. A field that is not set keeps the library's default."""
    asked: dict[str, Any] = {}
    given: dict[str, Any] = {}
    for field, value in request.ListFields():
        name = field.name
        if name in _MOST:
            at_most(_MOST[name], name, value)
            value = tuple(value)
        (given if name in DECLARATIONS else asked)[name] = value
    options = _plain_options(**given) if given.keys() <= _PLAIN_FIELDS else _list_options(**given)
    titles = asked.pop("titles", ())
    if title := asked.pop("title", ""):
        titles = (title, *titles)
    if "space" in asked and "vector" not in asked:
        raise BadInput("space is given, but vector is missing")
    return list_message(index.related(*titles, options=options, **asked))


@answers("BatchRelatedTitles", "read", cost=_batch_cost)
def batch_related_titles(
    served: ServedIndex, request: pb.BatchRelatedTitlesRequest, deadline: Deadline
) -> pb.BatchRelatedTitlesResponse:
    at_most(MAX_BATCH, "requests", request.requests)
    if sum(min(max(one.k, 0), MAX_K) for one in request.requests) > MAX_BATCH_ANSWERS:
        raise TooLarge(f"the k of a batch's requests may add up to at most {MAX_BATCH_ANSWERS:,}")
    reply = pb.BatchRelatedTitlesResponse()
    for some in steps(request.requests, _LISTS_A_SNAPSHOT, deadline):
        with served.index.frozen() as view:
            for one in some:
                deadline.check()
                try:
                    found = one_list(view, one)
                except (BadInput, UnknownTitle) as error:
                    reply.results.add(error=Failure(error).error)
                else:
                    reply.results.add(list=found)
    return reply


@answers("SimilarItems", "read", queue="ratings")
def similar_items(
    served: ServedIndex, request: pb.SimilarItemsRequest, deadline: Deadline
) -> pb.SimilarItemsResponse:
    given = request.mix
    mix = Mix(given.text, given.categories, given.links) if request.HasField("mix") else None
    items = served.ratings.similar_items(
        _required("item", request.item), k=request.k or DEFAULT_K, offset=request.offset, mix=mix
    )
    return pb.SimilarItemsResponse(items=map(to_builtins, items))


@answers("PairSimilarity", "read")
def pair_similarity(
    served: ServedIndex, request: pb.PairSimilarityRequest, deadline: Deadline
) -> pb.PairSimilarityResponse:
    at_most(MAX_PAIRS, "pairs", request.pairs)
    model: Any = enum_name(request.DESCRIPTOR.fields_by_name["model"], request.model) or "blend"
    reply = pb.PairSimilarityResponse()
    for pairs in steps(request.pairs, _PAIRS_A_STEP, deadline):
        reply.scores.extend(served.index.similarity([(pair.a, pair.b) for pair in pairs], model))
    return reply


@answers("BackLinks", "read")
def back_links(
    served: ServedIndex, request: pb.BackLinksRequest, deadline: Deadline
) -> pb.RelatedTitlesResponse:
    title, k = _required("title", request.title), request.k or DEFAULT_K
    return list_message(served.index.back_links(title, k, request.offset))


@answers("SearchTitles", "read")
def search_titles(
    served: ServedIndex, request: pb.SearchTitlesRequest, deadline: Deadline
) -> pb.SearchTitlesResponse:
    titles = served.index.search(request.prefix, request.k or DEFAULT_K, request.offset)
    return pb.SearchTitlesResponse(titles=map(to_builtins, titles))


@answers("GetPage", "read")
def get_page(served: ServedIndex, request: pb.GetPageRequest, deadline: Deadline) -> pb.PageInfo:
    facts = to_builtins(served.index.page(_required("title", request.title)))
    fields = facts.pop("fields")
    reply = pb.PageInfo(**facts)
    reply.fields.update(fields)
    return reply


@answers("ListOrphans", "read")
def list_orphans(
    served: ServedIndex, request: pb.ListOrphansRequest, deadline: Deadline
) -> pb.ListOrphansResponse:
    orphans = served.index.orphans(request.k or DEFAULT_LONG_K, request.after)
    return pb.ListOrphansResponse(orphans=map(to_builtins, orphans))


@answers("SuggestLinks", "read")
def suggest_links(
    served: ServedIndex, request: pb.SuggestLinksRequest, deadline: Deadline
) -> pb.SuggestLinksResponse:
    subject = request.WhichOneof("subject")
    k = request.k or (_DEFAULT_SOURCES if subject == "target" else DEFAULT_K)
    check_page_size(k)
    asked = min(k + 1, MAX_K)
    match subject:
        case "target":
            found = served.index.suggest_links_to(request.target, asked)
        case "source":
            found = served.index.suggest_links_from(request.source, k=asked)
        case "text":
            found = served.index.suggest_links_from(text=request.text, k=asked)
        case _:
            raise BadInput("give a target, a source or a text")
    return pb.SuggestLinksResponse(
        suggestions=map(to_builtins, found[:k]), more=len(found) == asked
    )


@answers("GetStatus", "read")
def get_status(
    served: ServedIndex, request: pb.GetStatusRequest, deadline: Deadline
) -> pb.IndexStatus:
    standing = served.standing()
    return pb.IndexStatus(
        **to_builtins(served.index.status()),
        replication=standing and pb.Replication(replica=served.is_replica, **standing._asdict()),
    )


def _list_options(**given: Any) -> ListOptions:
    for name, value in given.items():
        if _FIELDS[name].enum_type:
            given[name] = enum_name(_FIELDS[name], value)
    return ListOptions(**given)


_plain_options = lru_cache(256)(_list_options)  # Other options may be too large to cache.


def _required(field: str, value: str) -> str:
    if not value:
        raise BadInput(f"{field} is missing")
    return value
