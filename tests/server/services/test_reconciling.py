import json

import pytest

from seealso import build_index
from seealso_client import Client, changes
from support.running_server import serving
from support.server_sites import eventually, metric

ROWS = [{"id": str(n), "title": f"Otter {n}", "text": f"river bank {n}"} for n in range(3)]


def save(file, rows):
    staged = file.with_suffix(".next")
    staged.write_text("".join(json.dumps(row) + "\n" for row in rows))
    staged.replace(file)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    save(file := tmp_path_factory.mktemp("followed") / "pages.jsonl", ROWS)
    return file


@pytest.fixture(scope="module")
def server(file):
    build_index([file], file.with_name("site"), language="en")
    with serving(file.with_name("site"), follow=1, auto_rebuild=False) as running:
        yield running


@pytest.fixture(scope="module")
def client(server):
    with Client(server.address) as connected:
        yield connected


def digests(client):
    return {page.id: page.digest for page in client.list_pages().pages}


def test_a_following_server_syncs_and_tells_of_errors(server, client, file):
    file.write_text('{"title": "half')
    eventually(lambda: client.status().sources[0].failing)
    (for_readers,), (for_editors,) = client.status().sources, client.sources().sources
    assert (for_readers.name, for_readers.error) == ("pages.jsonl", "")
    assert for_editors.name == str(file)
    assert "line 1" in for_editors.error
    assert metric(server, "seealso_source_failing") == 1
    assert set(digests(client)) == {"0", "1", "2"}

    save(file, ROWS[1:])
    eventually(lambda: "0" not in digests(client))
    (source,) = client.sources().sources
    assert not source.failing
    assert source.succeeded_at > source.failed_at > 0
    assert metric(server, "seealso_source_last_success_timestamp_seconds") > source.failed_at


def test_a_digest_is_the_senders_until_the_page_changes(client):
    entry = {"title": "weir", "text": "<p>low dam</p>", "entry_id": "e1"}
    client.add_pages([entry | {"digest": "v1"}])
    client.apply([changes.hide("weir")])
    assert digests(client)["weir"] == "v1"

    client.add_pages([entry | {"entry_id": "e2"}])
    computed = digests(client)["weir"]
    client.add_pages([entry])
    assert digests(client)["weir"] == computed != "v1"
    client.add_pages([entry | {"text": "high dam"}])
    assert digests(client)["weir"] != computed

    first = client.list_pages(k=1)
    rest = client.list_pages(first.pages[0].id)
    assert (first.more, rest.more) == (True, False)
    assert [page.id for page in (*first.pages, *rest.pages)] == sorted(digests(client))
    assert rest.pages[-1].entry_ids == ["e1", "e2"]


def test_tags_that_are_sent_again_replace_the_old_ones(client):
    def tagged(tag):
        return [page.id for page in client.related(text="den", categories=[tag]).related]

    entry = {"title": "holt", "text": "river bank den", "entry_id": "h1"}
    client.add_pages([entry | {"tags": ["old", "kept"]}])
    client.add_pages([entry | {"tags": ["new", "kept"]}])
    client.add_pages([entry | {"entry_id": "h2"}])
    assert (tagged("old"), tagged("new"), tagged("kept")) == ([], ["holt"], ["holt"])


def test_path_patterns_are_set_and_listed(client):
    client.apply([changes.never_recommend(path="legal/**")])
    assert [one.path for one in client.choices("never_recommend").patterns] == ["legal/**"]
    assert not client.choices("hide").patterns
