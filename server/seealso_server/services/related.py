"""RelatedService."""

from collections.abc import Mapping
from typing import Any

from msgspec import to_builtins

from seealso.errors import BadInput, TooLarge, UnknownTitle
from seealso.queries import MAX_EXAMPLES, MAX_K, ListOptions, RelatedList
from seealso.ratings import Mix
from seealso_client.protocol import short_names
from seealso_client.v1 import related_pb2 as pb
from seealso_server.failures import Failure
from seealso_server.queues import Turn
from seealso_server.services.endpoint import (
    DEFAULT_K,
    DEFAULT_LONG_K,
    MAX_CATEGORIES,
    MAX_EXCLUDED,
    answers,
    at_most,
    steps,
)
from seealso_server.site import Site

MAX_BATCH = 1_000
MAX_BATCH_ANSWERS = 100_000
MAX_PAIRS = 10_000
_PAIRS_A_STEP = 20
_DEFAULT_SOURCES = 5

_MODELS = {0: "blend"} | {n: name for name, n in short_names(pb.Model.DESCRIPTOR).items()}
_EXCLUDE_LINKED = {0: "none"} | {
    n: name for name, n in short_names(pb.ExcludeLinked.DESCRIPTOR).items()
}


@answers("RelatedTitles", "read")
def related_titles(
    site: Site, request: pb.RelatedTitlesRequest, turn: Turn
) -> pb.RelatedTitlesResponse:
    options = _list_options(request)
    titles = [request.title, *request.titles] if request.title else list(request.titles)
    text = request.text if request.HasField("text") else None
    if not titles and text is None:
        raise BadInput("give a title, titles or a text")
    found = site.index.related(*titles, text=text, unlike=tuple(request.unlike), options=options)
    return _list_message(found)


@answers("BatchRelatedTitles", "read")
def batch_related_titles(
    site: Site, request: pb.BatchRelatedTitlesRequest, turn: Turn
) -> pb.BatchRelatedTitlesResponse:
    at_most(MAX_BATCH, "requests", request.requests)
    if sum(min(max(one.k, 0), MAX_K) for one in request.requests) > MAX_BATCH_ANSWERS:
        raise TooLarge(f"the k of a batch's requests may add up to at most {MAX_BATCH_ANSWERS:,}")
    reply = pb.BatchRelatedTitlesResponse()
    for one in request.requests:
        try:
            reply.results.add(list=related_titles(site, one, turn))
        except (BadInput, UnknownTitle) as error:
            reply.results.add(error=Failure(error).error)
        turn.let_others_by()
    return reply


@answers("SimilarItems", "read", lane="ratings")
def similar_items(
    site: Site, request: pb.SimilarItemsRequest, turn: Turn
) -> pb.SimilarItemsResponse:
    given = request.mix
    mix = Mix(given.text, given.categories, given.links) if request.HasField("mix") else Mix()
    items = site.ratings.similar_items(
        _required("item", request.item), k=request.k or DEFAULT_K, offset=request.offset, mix=mix
    )
    return pb.SimilarItemsResponse(items=map(to_builtins, items))


@answers("PairSimilarity", "read")
def pair_similarity(
    site: Site, request: pb.PairSimilarityRequest, turn: Turn
) -> pb.PairSimilarityResponse:
    at_most(MAX_PAIRS, "pairs", request.pairs)
    model = _name(_MODELS, "model", request.model)
    reply = pb.PairSimilarityResponse()
    for pairs in steps(request.pairs, _PAIRS_A_STEP, turn):
        reply.scores.extend(site.index.similarity([(pair.a, pair.b) for pair in pairs], model))
    return reply


@answers("BackLinks", "read")
def back_links(site: Site, request: pb.BackLinksRequest, turn: Turn) -> pb.RelatedTitlesResponse:
    title = _required("title", request.title)
    return _list_message(site.index.back_links(title, request.k or DEFAULT_K, request.offset))


@answers("SearchTitles", "read")
def search_titles(
    site: Site, request: pb.SearchTitlesRequest, turn: Turn
) -> pb.SearchTitlesResponse:
    titles = site.index.search(request.prefix, request.k or DEFAULT_K)
    return pb.SearchTitlesResponse(titles=map(to_builtins, titles))


@answers("GetPage", "read")
def get_page(site: Site, request: pb.GetPageRequest, turn: Turn) -> pb.PageInfo:
    return pb.PageInfo(**to_builtins(site.index.page(_required("title", request.title))))


@answers("ListOrphans", "read")
def list_orphans(site: Site, request: pb.ListOrphansRequest, turn: Turn) -> pb.ListOrphansResponse:
    orphans = site.index.orphans(request.k or DEFAULT_LONG_K, request.after)
    return pb.ListOrphansResponse(orphans=map(to_builtins, orphans))


@answers("SuggestLinks", "read")
def suggest_links(
    site: Site, request: pb.SuggestLinksRequest, turn: Turn
) -> pb.SuggestLinksResponse:
    match request.WhichOneof("subject"):
        case "target":
            found = site.index.suggest_links_to(request.target, request.k or _DEFAULT_SOURCES)
        case "source":
            found = site.index.suggest_links_from(request.source, k=request.k or DEFAULT_K)
        case "text":
            found = site.index.suggest_links_from(text=request.text, k=request.k or DEFAULT_K)
        case _:
            raise BadInput("give a target, a source or a text")
    return pb.SuggestLinksResponse(suggestions=map(to_builtins, found))


@answers("GetStatus", "read")
def get_status(site: Site, request: pb.GetStatusRequest, turn: Turn) -> pb.IndexStatus:
    return pb.IndexStatus(**to_builtins(site.index.status()))


def _list_options(request: pb.RelatedTitlesRequest) -> ListOptions:
    """From the fields that are set, which are few: reading an unset one costs as much."""
    fields: dict[str, Any] = {}
    for field, value in request.ListFields():
        name = field.name
        if name == "model":
            value = _name(_MODELS, name, value)
        elif name == "exclude_linked":
            value = _name(_EXCLUDE_LINKED, name, value)
        elif name in ("exclude", "categories", "exclude_categories"):
            at_most(MAX_EXCLUDED if name == "exclude" else MAX_CATEGORIES, name, value)
        elif name in ("titles", "unlike"):
            at_most(MAX_EXAMPLES, name, value)
            continue
        elif name in ("title", "text"):
            continue
        fields[name] = value
    return ListOptions(**fields)


def _list_message(found: RelatedList) -> pb.RelatedTitlesResponse:
    """Spelled out, as `to_builtins` would cost more than the rest of the call's handling."""
    reply = pb.RelatedTitlesResponse(
        id=found.id, title=found.title, url=found.url, note=found.note, more=found.more
    )
    add = reply.related.add
    for page in found.related:
        row = add(id=page.id, title=page.title, score=page.score, url=page.url)
        for why in page.reasons:
            row.reasons.add(kind=why.kind, text=why.text, items=why.items, count=why.count)
    return reply


def _name(names: Mapping[int, str], field: str, number: int) -> Any:
    if number not in names:
        raise BadInput(f"{field} has no value {number}")
    return names[number]


def _required(field: str, value: str) -> str:
    if not value:
        raise BadInput(f"{field} is missing")
    return value
