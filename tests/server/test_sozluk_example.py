import httpx
import pytest

from examples.sozluk.app import Sozluk
from seealso import indexing
from seealso_client import Client
from support.running_server import serving

pytestmark = pytest.mark.integration


def test_the_example_sends_entries_shows_lists_and_catches_up(tmp_path):
    indexing.build_index(indexing.NO_SOURCES, tmp_path / "index", language="en")
    with serving(tmp_path / "index", auto_rebuild=False) as server, Client(server.address) as api:
        site = Sozluk(tmp_path / "site.db", api)
        web = httpx.Client(transport=httpx.WSGITransport(site), base_url="http://site")
        for title, text in [
            ("otter <b>", "It hunts fish in the river."),
            ("heron", "It wades in the river and hunts fish."),
            ("heron", "A grey bird."),
            ("teapot", "It keeps the brew warm."),
        ]:
            assert web.post("/", data={"title": title, "text": text}).status_code == 303
        assert site.reconcile() == 3
        assert site.reconcile() == 0

        def page(path, title):
            return web.get(path, params={"title": title}).text

        assert "otter &lt;b&gt;</a>" in page("/", "heron")
        assert "teapot" in page("/similar", "tea")
        assert "heron" in page("/similar", "birds that wade")

        site.sql("DELETE FROM entries WHERE text = 'A grey bird.' OR title = 'teapot'")
        assert site.reconcile() == 1
        listed = {one.id: list(one.entry_ids) for one in api.list_pages().pages}
        assert listed == {"heron": ["2"], "otter <b>": ["1"]}
        web.post("/", data={"title": "heron", "delete": "2"})
        assert [one.id for one in api.list_pages().pages] == ["otter <b>"]
