"""The calls of RelatedService."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from seealso_client.calls.arguments import Id, enum_number, numbers, strings
from seealso_client.errors import BadInput, ClientError, from_message
from seealso_client.remote import Call, remote
from seealso_client.v1 import related_pb2 as pb
from seealso_client.v1.common_pb2 import Title
from seealso_client.v1.list_options import ListOptions


def query(*titles: str, **options: Unpack[ListOptions]) -> pb.RelatedTitlesRequest:
    """One request of `related_batch`, from the arguments that `related` takes."""
    fields: dict[str, Any] = dict(options)
    for name, value in fields.items():
        field = pb.RelatedTitlesRequest.DESCRIPTOR.fields_by_name.get(name)
        if name == "vector":
            fields[name] = None if value is None else numbers(value)
        elif field and field.is_repeated:
            fields[name] = strings(value)
        elif field and field.enum_type:
            fields[name] = enum_number(field.enum_type, name, value)
    return pb.RelatedTitlesRequest(title=titles[0] if titles else "", titles=titles[1:], **fields)


class RelatedCalls:
    @remote
    def related(
        self, *titles: str, timeout: float | None = None, **options: Unpack[ListOptions]
    ) -> Call[pb.RelatedTitlesResponse]:
        """The pages related to some pages, a text or a vector. The list is in `.related`.

        Args:
            titles: The id, title, alias or URL of each page that the answers should be like.
            timeout: This call's deadline in seconds, in place of the client's.
            options: The keys of `ListOptions`, such as `k=5`, `text="..."` or `where="price<50"`.
        """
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
        """The items or pages most like one. A `mix` ranks by `text`, `categories` and `links`."""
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
            model=enum_number(pb.Model.DESCRIPTOR, "model", model),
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
        self, prefix: str, k: int = 10, offset: int = 0, *, timeout: float | None = None
    ) -> Call[list[Title]]:
        """The pages with a name that starts with `prefix`, then those that hold its words."""
        request = pb.SearchTitlesRequest(prefix=prefix, k=k, offset=offset)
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
        """The index's size, generation, pending changes and FAISS indices."""
        return Call("GetStatus", pb.GetStatusRequest(), timeout)

    @remote
    def indexes(self, *, timeout: float | None = None) -> Call[list[pb.ServedIndex]]:
        """The server's indexes that this client's key is for."""
        request = pb.ListIndexesRequest()
        return Call("ListIndexes", request, timeout, lambda reply: list(reply.indexes))


def _lists_or_errors(reply: Any) -> list[pb.RelatedTitlesResponse | ClientError]:
    return [from_message(one.error) if one.HasField("error") else one.list for one in reply.results]
