"""Every request to a site. It goes to one host, obeys robots.txt, and carries no credentials."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from http.cookiejar import DefaultCookiePolicy
from importlib.metadata import version
from typing import Self, TypeVar
from urllib.parse import urlencode

import msgspec
import requests
import tenacity
import urllib3
from protego import Protego

from seealso.errors import SourceUnavailable
from seealso.sources import addresses
from seealso.sources.io.limits import MAX_PAGE_SIZE

Shape = TypeVar("Shape")

AGENT = "seealso"
PAUSE = 0.1  # Seconds from one request to the next, unless robots.txt has a Crawl-delay.
SILENCE = 30  # Seconds without a byte,
SLOWEST_ANSWER = 120  # and for a whole answer.
ATTEMPTS = 4
FIRST_WAIT = 1.0  # Seconds before the second attempt. Each further wait is twice as long.
LONGEST_WAIT = 300  # That a site may ask for.
MAX_REDIRECTS = 10
MAX_LISTING_SIZE = 64 * 2**20  # A sitemap may have 50 MB.
_ROBOTS_SIZE = 2**19  # RFC 9309 lets a reader stop after 500 KiB.
_REDIRECTS = (301, 302, 303, 307, 308)


class Overloaded(SourceUnavailable):
    """The site asks to be left alone, so no other page is to be tried either."""


class _PassingError(SourceUnavailable):
    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait  # What the site asked for.


@dataclass(frozen=True)
class Answer:
    url: str  # After any redirects.
    status: int
    headers: Mapping[str, str]
    body: bytes = b""
    refusal: str = ""  # Why `url` was not asked for. The status is then 0.

    @property
    def is_html(self) -> bool:
        return "html" in self.headers.get("Content-Type", "html").lower()

    @property
    def time(self) -> float:
        """By the site's own clock."""
        with suppress(ValueError, OverflowError):
            return parsedate_to_datetime(self.headers.get("Date", "")).timestamp()
        return time.time()

    def failure(self, cause: str = "") -> SourceUnavailable:
        cause = self.refusal or cause or f"the site answered with status {self.status}"
        return SourceUnavailable(f"{_shown(self.url)}: {cause}")

    def json(self, shape: type[Shape]) -> Shape:
        if self.status != 200:
            raise self.failure()
        try:
            # A plug-in's file often prints a byte-order mark before the answer.
            return msgspec.json.decode(self.body.lstrip(b"\xef\xbb\xbf \r\n"), type=shape)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            cause = f"this is not the API's answer, so the site may be down ({error})"
            raise self.failure(cause) from None


def with_query(url: str, parameters: Mapping[str, object]) -> str:
    return f"{url}{'&' if '?' in url else '?'}{urlencode(parameters, safe=',')}"


def _shown(url: str) -> str:
    return "".join(filter(str.isprintable, url[:150]))


class Fetcher:
    def __init__(self, address: str) -> None:
        self._home = addresses.split(address)
        self._robots: dict[str, tuple[str, Protego]] = {}  # By origin.
        self._pause, self._asked_at = PAUSE, 0.0
        self._session = session = requests.Session()
        session.headers["User-Agent"] = f"{AGENT}/{version('seealso')} (related pages)"
        session.auth = lambda request: request  # Or it would log in from ~/.netrc.
        session.cookies.set_policy(DefaultCookiePolicy(allowed_domains=[]))
        # Or it would read a redirect's whole body, to prepare a request that is never sent.
        session.get_redirect_target = lambda resp: None  # type: ignore[method-assign]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._session.close()

    def is_own(self, url: str) -> bool:
        """Whether it is on the named host and port, with or without "www."."""
        parts = addresses.split(url)
        host = addresses.host(parts).removesuffix(":443" if parts.scheme == "https" else ":80")
        return parts.scheme in ("http", "https") and host == addresses.host(self._home)

    def robots(self, url: str) -> tuple[str, Protego]:
        """The text and the rules of the robots.txt that holds for one of the site's URLs."""
        place = addresses.split("/robots.txt", url).geturl()
        if place not in self._robots:
            answer = self.get(place, obey=False)
            found = answer.body[:_ROBOTS_SIZE] if answer.status == 200 else b""
            text = found.decode("utf-8-sig", "replace")
            rules = Protego.parse(text)
            self._robots[place] = text, rules
            if (delay := rules.crawl_delay(AGENT)) is not None:
                self._pause = min(delay, LONGEST_WAIT)
        return self._robots[place]

    def allows(self, url: str) -> bool:
        """A URL that the site gives under another host's name is judged by its path."""
        return self.robots(url if self.is_own(url) else self._home.geturl())[1].can_fetch(
            url, AGENT
        )

    def get(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        *,
        limit: int = MAX_PAGE_SIZE,
        only_html: bool = False,
        obey: bool = True,
    ) -> Answer:
        """Raises SourceUnavailable if the site gives no whole answer, or one of its own errors."""
        for _ in range(MAX_REDIRECTS + 1):
            if not self.is_own(url):
                return Answer(
                    url, 0, {}, refusal=f"this is not on {self._home.netloc}, the named host"
                )
            if obey and not self.allows(url):
                return Answer(url, 0, {}, refusal=f"robots.txt does not allow it to {AGENT!r}")
            answer = self._with_retries(url, headers, limit, only_html)
            if answer.status not in _REDIRECTS or "Location" not in answer.headers:
                return answer
            # Headers are read as Latin-1, but servers write UTF-8.
            location = answer.headers["Location"].encode("latin-1").decode(errors="replace")
            url, headers = addresses.split(location, url)._replace(fragment="").geturl(), None
        raise answer.failure(f"more than the limit of {MAX_REDIRECTS} redirects")

    def _with_retries(
        self, url: str, headers: Mapping[str, str] | None, limit: int, only_html: bool
    ) -> Answer:
        def wait(state: tenacity.RetryCallState) -> float:
            asked = getattr(state.outcome and state.outcome.exception(), "wait", None)
            return max(asked or 0, tenacity.wait_exponential(FIRST_WAIT)(state))

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_PassingError),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            wait=wait,
            reraise=True,
        )
        try:
            return retrying(self._ask, url, headers, limit, only_html)
        except _PassingError as error:
            raise (SourceUnavailable if error.wait is None else Overloaded)(str(error)) from None

    def _ask(
        self, url: str, headers: Mapping[str, str] | None, limit: int, only_html: bool
    ) -> Answer:
        time.sleep(max(0, self._asked_at + self._pause - time.monotonic()))
        self._asked_at = time.monotonic()
        try:
            with self._session.get(
                url, headers=headers, timeout=SILENCE, allow_redirects=False, stream=True
            ) as response:
                head = Answer(url, response.status_code, response.headers)
                _check_status(head)
                if only_html and not head.is_html:
                    return head
                body = bytearray()
                while block := response.raw.read1(2**16, decode_content=True):
                    body += block
                    if len(body) > limit:
                        raise head.failure(f"larger than the limit of {limit >> 20} MiB")
                    if time.monotonic() - self._asked_at > SLOWEST_ANSWER:
                        raise head.failure(f"the answer took more than {SLOWEST_ANSWER} seconds")
                return Answer(url, head.status, head.headers, bytes(body))
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            cause: BaseException = error
            while deeper := cause.__cause__ or cause.__context__:
                cause = deeper
            reason = getattr(cause, "strerror", None) or cause
            raise _PassingError(f"{_shown(url)}: no whole answer: {reason}") from None


def _check_status(answer: Answer) -> None:
    # MediaWiki reports a lagging database with status 200.
    busy = answer.headers.get("MediaWiki-API-Error") in ("maxlag", "ratelimited")
    if not (busy or answer.status in (408, 429) or answer.status >= 500):
        return
    wait = 0.0 if busy or answer.status == 429 else None
    with suppress(urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
        wait = urllib3.Retry().parse_retry_after(answer.headers.get("Retry-After", ""))
    message = str(answer.failure("the wiki is too busy" if busy else ""))
    if wait and wait > LONGEST_WAIT:
        raise Overloaded(f"{message}, and asks for a pause of {wait:,.0f} seconds")
    raise _PassingError(message, wait)
