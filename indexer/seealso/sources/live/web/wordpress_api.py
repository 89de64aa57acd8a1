"""WordPress's REST API: its collections, and the members of a post that we read."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, TypeVar

import msgspec

from seealso.sources.live.web.fetcher import MAX_LISTING_SIZE, Answer, with_query
from seealso.sources.live.web.visit import Visit, batches

PAGE_SIZE = 100  # The API's limit.


class Item(msgspec.Struct):
    id: int


class Stamp(Item):
    modified_gmt: str | None


class Term(Item):
    name: str
    slug: str


class Medium(Item):
    source_url: str | None = None


class Rendered(msgspec.Struct):
    rendered: str = ""
    protected: bool = False


class ApiPost(Stamp):
    slug: str
    link: str
    date_gmt: str | None = None
    guid: Rendered = msgspec.field(default_factory=Rendered)
    title: Rendered = msgspec.field(default_factory=Rendered)
    content: Rendered = msgspec.field(default_factory=Rendered)
    excerpt: Rendered = msgspec.field(default_factory=Rendered)
    featured_media: int = 0
    categories: list[int] = []
    tags: list[int] = []
    meta: Any = None  # PHP writes an empty object as a list.
    lang: Any = None  # Polylang's.
    yoast_head_json: Any = None
    aioseo_head_json: Any = None


Shape = TypeVar("Shape", bound=Item)


class RestApi:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self.time = 0.0  # Of the last answer, by the site's clock.

    def get(self, route: str, parameters: Mapping[str, object]) -> Answer:
        url = with_query(f"{self._visit.entrance.api}wp/v2/{route}", parameters)
        answer = self._visit.fetcher.get(url, limit=MAX_LISTING_SIZE)
        self.time = answer.time
        return answer

    def pages(
        self, route: str, shape: type[Shape], size: int = 0, **parameters: object
    ) -> Iterator[tuple[list[Shape], int]]:
        """Each page of a collection, with the number of items in all."""
        size = size or PAGE_SIZE
        if route == "posts":
            parameters |= self._visit.entrance.archive
        parameters |= {"per_page": size, "_fields": _fields(shape)}
        page, total, before = 0, 1, None
        while page * size < total:
            page += 1
            answer = self.get(route, parameters | {"page": page})
            if answer.status == 400 and b"invalid_page_number" in answer.body:
                return  # The collection has shrunk meanwhile.
            items = answer.json(list[shape])  # type: ignore[valid-type]
            if not (count := answer.headers.get("X-WP-Total", "")[:18]).isdecimal():
                raise answer.failure("the answer lacks the header X-WP-Total")
            if items and items == before:
                raise answer.failure("the site gives one page of its listing again and again")
            total, before = int(count), items
            self._visit.check_count(total)
            yield items, total

    def named(self, route: str, shape: type[Shape], ids: Collection[int]) -> Iterator[Shape]:
        for batch in batches(sorted(ids), PAGE_SIZE):
            for items, _ in self.pages(route, shape, include=",".join(map(str, batch))):
                yield from items

    def post(self, route: str, number: int) -> ApiPost | None:
        """None only if WordPress itself says that a visitor may read no such post."""
        answer = self.get(f"{route}/{number}", {"_fields": _fields(ApiPost)})
        is_refusal = answer.status in (401, 403) and b'"code"' in answer.body
        if is_refusal and self.get(route, {"per_page": 1, "_fields": "id"}).status == 200:
            return None
        if answer.status == 404 and b'"rest_post_invalid_id"' in answer.body:
            return None
        return answer.json(ApiPost)


def _fields(shape: type[Item]) -> str:
    names = shape.__struct_fields__
    return ",".join(f"{name}.robots" if name.endswith("_head_json") else name for name in names)
