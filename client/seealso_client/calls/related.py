"""The calls of RelatedService."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypedDict, Unpack

from seealso_client.calls.fields import Id, enum_number, strings
from seealso_client.errors import BadInput, ClientError, from_message
from seealso_client.remote import Call, remote
from seealso_client.v1 import related_pb2 as pb
from seealso_client.v1.common_pb2 import Title


class ListOptions(TypedDict, total=False):
    """How to rank and filter a list; see RelatedTitlesRequest."""

    k: int
    offset: int
    model: str
    text: str | None
    unlike: Iterable[str]
    exclude_linked: Literal["none", "out", "both"]
    exclude: Iterable[str]
    categories: Iterable[str]
    exclude_categories: Iterable[str]
    max_in_links: int | None
    targets: bool
    min_score: float | None
    diversity: float
    keep_copies: bool
    exact: bool
    reasons: bool


def query(*titles: str, **options: Unpack[ListOptions]) -> pb.RelatedTitlesRequest:
    """One request of `related_batch`, from the arguments that `related` takes."""
    fields: dict[str, Any] = dict(options)
    for name, value in fields.items():
        if name in ("unlike", "exclude", "categories", "exclude_categories"):
            fields[name] = strings(value)
        elif name in ("model", "exclude_linked"):
            fields[name] = enum_number(
                pb.Model if name == "model" else pb.ExcludeLinked, name, value
            )
    return pb.RelatedTitlesRequest(title=titles[0] if titles else "", titles=titles[1:], **fields)


class RelatedCalls:
    @remote
    def related(
        self, *titles: str, timeout: float | None = None, **options: Unpack[ListOptions]
    ) -> Call[pb.RelatedTitlesResponse]:
        """The pages related to one title, to several, or to `text`. The list is in `.related`."""
        return Call("RelatedTitles", query(*titles, **options), timeout)

    @remote
    def related_batch(
        self,
        queries: Iterable[str | pb.RelatedTitlesRequest],
        *,
        timeout: float | None = None,
        **options: Unpack[ListOptions],
    ) -> Call[list[pb.RelatedTitlesResponse | ClientError]]:
        """A list, or the error in its place, for each title (with `options`) or `query(...)`."""
        shared = query(**options)
        request = pb.BatchRelatedTitlesRequest()
        for one in [queries] if isinstance(queries, str) else queries:
            if isinstance(one, str):
                request.requests.add(title=one).MergeFrom(shared)
            else:
                request.requests.append(one)
        return Call("BatchRelatedTitles", request, timeout, _lists_or_errors)

    @remote
    def similar_items(
        self,
        item: Id,
        k: int = 10,
        *,
        offset: int = 0,
        mix: Mapping[str, float] | None = None,
        timeout: float | None = None,
    ) -> Call[list[pb.SimilarItem]]:
        """The items or pages most like one. `mix` weighs `text`, `categories` and `links`."""
        request = pb.SimilarItemsRequest(item=str(item), k=k, offset=offset, mix=mix)
        return Call("SimilarItems", request, timeout, lambda reply: list(reply.items))

    @remote
    def similarity(
        self,
        pairs: Iterable[tuple[str, str]],
        model: str = "blend",
        *,
        timeout: float | None = None,
    ) -> Call[list[float]]:
        """A score for each pair of pages."""
        request = pb.PairSimilarityRequest(
            pairs=[pb.PagePair(a=a, b=b) for a, b in pairs],
            model=enum_number(pb.Model, "model", model),
        )
        return Call("PairSimilarity", request, timeout, lambda reply: list(reply.scores))

    @remote
    def back_links(
        self, title: str, k: int = 10, offset: int = 0, *, timeout: float | None = None
    ) -> Call[pb.RelatedTitlesResponse]:
        """The pages that link to a page, the most related first."""
        return Call("BackLinks", pb.BackLinksRequest(title=title, k=k, offset=offset), timeout)

    @remote
    def search(
        self, prefix: str, k: int = 10, *, timeout: float | None = None
    ) -> Call[list[Title]]:
        """The pages with a name that starts with `prefix`."""
        request = pb.SearchTitlesRequest(prefix=prefix, k=k)
        return Call("SearchTitles", request, timeout, lambda reply: list(reply.titles))

    @remote
    def page(self, title: str, *, timeout: float | None = None) -> Call[pb.PageInfo]:
        """What the index knows of a page."""
        return Call("GetPage", pb.GetPageRequest(title=title), timeout)

    @remote
    def orphans(
        self, k: int = 100, after: str = "", *, timeout: float | None = None
    ) -> Call[list[Title]]:
        """Pages that nothing links to, by id, after the id `after`."""
        request = pb.ListOrphansRequest(k=k, after=after)
        return Call("ListOrphans", request, timeout, lambda reply: list(reply.orphans))

    @remote
    def suggest_links_to(
        self, title: str, k: int = 5, *, timeout: float | None = None
    ) -> Call[list[pb.LinkSuggestion]]:
        """The pages that should link to a page."""
        request = pb.SuggestLinksRequest(target=title, k=k)
        return Call("SuggestLinks", request, timeout, lambda reply: list(reply.suggestions))

    @remote
    def suggest_links_from(
        self,
        title: str | None = None,
        *,
        text: str | None = None,
        k: int = 10,
        timeout: float | None = None,
    ) -> Call[list[pb.LinkSuggestion]]:
        """The links that a page, or the draft `text`, lacks."""
        if title is not None and text is not None:
            raise BadInput("give a title or a text, not both")
        request = pb.SuggestLinksRequest(source=title, text=text, k=k)
        return Call("SuggestLinks", request, timeout, lambda reply: list(reply.suggestions))

    @remote
    def status(self, *, timeout: float | None = None) -> Call[pb.IndexStatus]:
        """The index's size, generation and pending changes."""
        return Call("GetStatus", pb.GetStatusRequest(), timeout)


def _lists_or_errors(reply: Any) -> list[pb.RelatedTitlesResponse | ClientError]:
    return [from_message(one.error) if one.HasField("error") else one.list for one in reply.results]
