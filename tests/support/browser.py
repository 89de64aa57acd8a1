"""The site that the browser tests visit, and the means to visit it."""

import http.server
import json
import threading
from contextlib import contextmanager
from importlib import resources

from seealso import Index
from seealso.indexing import build_index
from seealso.ratings import Ratings

READ_KEY, WRITE_KEY, RATINGS_KEY = "read-0123456789ab", "write-0123456789ab", "ratings-0123456789"
SCRIPT, IMAGE, FORMULA = "<script>alert(1)</script>", '"><img src=x onerror=alert(2)>', "=1+1"
AWKWARD = "a/b c?d#e&f=%41+ışık"
HIDDEN = "Poaching"
LONG = "Donaudampfschifffahrt" * 5

# A script that keeps the text and the place of the map's latest labels in `window.labels`.
LABELS_DRAWN = """{
    const pen = CanvasRenderingContext2D.prototype, { clearRect, fillText } = pen;
    pen.clearRect = function (...all) { window.labels = []; clearRect.apply(this, all); };
    pen.fillText = function (...all) { window.labels.push(all); fillText.apply(this, all); };
}"""

_ABOUT_BEAVERS = "A beaver gnaws aspen to build its lodge and dam."
_PAGES = [
    {"title": "Beaver", "text": f"{_ABOUT_BEAVERS} Its tail is flat.", "url": "/wiki/beaver"},
    {
        "title": "Lodge",
        "text": "A beaver lodge is a dome of aspen.",
        "url": "https://wiki.example/l",
    },
    {"title": SCRIPT, "text": f"{IMAGE} beaver dam aspen pond", "url": "javascript:alert(3)"},
    {
        "title": IMAGE,
        "text": "beaver lodge gnaws",
        "url": " java\tscript:alert(4)",
        "categories": [SCRIPT],
    },
    {"title": FORMULA, "text": '@SUM(A1), "said" the beaver, is a dam by the lodge.'},
    {"title": AWKWARD, "text": "The flat tail of a beaver slaps the pond."},
    {"title": LONG, "text": f"A steamer on the [[River]] passed an otter. {LONG}"},
    {"title": "!!!", "text": ""},
    {"title": HIDDEN, "text": f"{_ABOUT_BEAVERS} See [[Beaver]], [[Otter]].", "hidden": True},
]


def build_site(folder):
    """The demo's wiki and films, and some pages with awkward names."""
    demo = resources.files("seealso_cli") / "demo_data"
    awkward = folder / "awkward.jsonl"
    awkward.write_text("\n".join(map(json.dumps, _PAGES)), encoding="utf-8")
    build_index(
        [demo / "wiki.jsonl", demo / "films.jsonl", awkward], folder / "index", language="en"
    )
    with Index(folder / "index") as index:
        Ratings(index).fit(demo / "ratings.csv")
    return folder / "index"


def bearer(key):
    return {"authorization": f"Bearer {key}"}


@contextmanager
def other_site():
    """A second origin on loopback. Yields its URL, and a dict of the HTML to serve by path."""
    pages = {}

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("content-type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(pages.get(self.path, "").encode())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", pages
        server.shutdown()
