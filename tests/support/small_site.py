"""A web server on loopback whose every answer a test decides."""

import http.server
import threading
from contextlib import contextmanager, suppress
from hashlib import sha1

from support.invented_sites import WORDS

ROBOTS = "User-agent: *\nCrawl-delay: 0\n"


def html(title, body="", head=""):
    return (
        f"<!doctype html><html><head><title>{title} | Riverside</title>{head}</head><body>"
        f"<main><h1>{title}</h1>{body}</main></body></html>"
    )


def article(number, more="", head=""):
    words = " ".join(WORDS[10 * number : 10 * number + 30])
    return html(f"Article {number}", f"<p>{words}</p>{more}", head)


def sitemap(entries, root="urlset", tag="url"):
    """`entries` has a date, or None, for each URL."""
    items = (
        f"<{tag}><loc>{url}</loc>{f'<lastmod>{date}</lastmod>' if date else ''}</{tag}>"
        for url, date in entries.items()
    )
    space = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
    return f'<?xml version="1.0"?><{root} {space}>{"".join(items)}</{root}>'


class SmallSite(http.server.ThreadingHTTPServer):
    """`answers` has for each path a body, a (status, headers, body), or a function giving either.

    `instead`, if it is set, is a function of the path that may give an answer first.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.instead = {}, None
        self.requests = []  # Each one's path, status and headers.

    def sent(self):
        """The paths that were answered with a body since the last call, but for listings."""
        paths = [path for path, status, _ in self.requests if status == 200]
        self.requests.clear()
        return [path for path in paths if not path.endswith((".txt", ".xml", ".gz"))]


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        answer = (site.instead and site.instead(self.path)) or site.answers.get(self.path)
        answer = (answer() if callable(answer) else answer) or (404, {}, "")
        status, headers, body = answer if isinstance(answer, tuple) else (200, {}, answer)
        body = body.encode() if isinstance(body, str) else body
        tag = f'"{sha1(body).hexdigest()}"'
        if status == 200 and self.headers["If-None-Match"] == tag:
            status, body = 304, b""
        site.requests.append((self.path, status, self.headers))
        usual = {"Content-Type": "text/html", "Content-Length": len(body), "ETag": tag}
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in (usual | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def small_site():
    with SmallSite() as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()
