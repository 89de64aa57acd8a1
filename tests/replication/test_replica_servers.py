"""Writers and replicas as servers."""

import re
import shutil
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from scripts.free_ports import free_ports
from seealso import Index
from seealso.errors import BadInput, NotAnIndex
from seealso.replication import Follower
from seealso_client import Client, changes, errors
from support.doc_examples import examples
from support.nginx import running_nginx
from support.running_server import serving, serving_by_command
from support.s3_server import BUCKET, S3Server, remote_addresses
from support.server_sites import eventually, fresh_index, metric, titles, web

KEY = "a-key-for-reads-and-writes"
HEADERS = {"authorization": f"Bearer {KEY}"}
URL = f"s3://{BUCKET}/wiki"
ASKED = ("Otter", "Beaver")
LONGEST_LOAD_SECONDS = 600


def test_a_replica_that_cannot_start_says_why(tmp_path):
    with pytest.raises(NotAnIndex, match="nothing is published at file://"):
        serving(tmp_path.as_uri()).start()
    with pytest.raises(BadInput, match="to its writer"):
        serving(tmp_path.as_uri(), publish=tmp_path / "again").start()


@pytest.mark.integration
def test_several_indexes_through_a_folder(tmp_path_factory, tmp_path):
    for name in ("wiki", "blog"):
        shutil.copytree(fresh_index(tmp_path_factory), tmp_path / "sites" / f"{name}.index")
    published = tmp_path / "published"
    with serving(tmp_path / "sites", publish=published) as writer:
        writes = Client(writer.address, index="blog")
        eventually(lambda: metric(writer, "seealso_replication_version") == 2)
        with serving([(published / "wiki").as_uri(), published / "blog"]) as replica:
            wiki, blog = (Client(replica.address, index=name) for name in ("wiki", "blog"))
            hidden = titles(blog.related("Otter"))[0]
            with pytest.raises(errors.ReadOnlyReplica, match="send it to the writer"):
                blog.apply([changes.hide(hidden)])
            writes.apply([changes.hide(hidden)])
            eventually(lambda: hidden not in titles(blog.related("Otter")))
            assert hidden in titles(wiki.related("Otter"))
            assert (blog.status().replication.replica, blog.status().replication.version) == (1, 2)
        assert not replica.folder.exists()
        writes.apply([changes.hide("Otter")])  # Just before the writer stops.
    Follower(published / "blog", tmp_path / "last").follow()
    with Index(tmp_path / "last") as last:
        assert not last.search("Otter")


class Load:
    """Asks for lists in a thread, and keeps every reply with the number of writes by then."""

    def __init__(self, origin):
        self.replies, self.followed, self._origin = [], 0, origin

    @contextmanager
    def running(self):
        done = threading.Event()
        thread = threading.Thread(target=self._ask, args=[done])
        thread.start()
        try:
            yield self
            assert thread.is_alive()
        finally:
            done.set()
            thread.join()

    def go_on(self):
        enough = len(self.replies) + 60
        eventually(lambda: len(self.replies) > enough)

    def _ask(self, done):
        end = time.monotonic() + LONGEST_LOAD_SECONDS
        with httpx.Client(base_url=self._origin, trust_env=False, headers=HEADERS) as http:
            while not done.wait(0.02) and time.monotonic() < end:
                followed = self.followed
                reply = list_of(http, ASKED[len(self.replies) % len(ASKED)])
                self.replies.append((followed, reply))


def list_of(http, title):
    reply = http.get(
        "/seealso.v1.RelatedService/RelatedTitles", params={"title": title}, timeout=60
    )
    return reply.status_code, reply.text


def lists_of(server):
    with web(server, headers=HEADERS) as http:
        return [list_of(http, title) for title in ASKED]


def lag_of(server):
    return metric(server, "seealso_replication_lag_seconds", headers=HEADERS)


@pytest.mark.integration
def test_no_read_fails_while_each_part_is_killed_in_turn(tmp_path_factory, tmp_path):
    index, storage = fresh_index(tmp_path_factory), S3Server(tmp_path / "storage")
    env = storage.env | {"SEEALSO_KEYS": f"write:{KEY}", "SEEALSO_WORKERS": "1"}
    front, *ports = free_ports(5)
    with ExitStack() as stack:

        def start(number, *arguments):
            flags, log = [f"--http-port={ports[number]}"], tmp_path / f"{number}.log"
            return stack.enter_context(serving_by_command(*arguments, *flags, env=env, log=log))

        def kill(server):
            server.process.kill()
            server.process.wait()

        def write(change):
            """Through nginx. It notes the lists that are right from now on."""
            reply = httpx.post(
                f"http://127.0.0.1:{front}/seealso.v1.PageService/ApplyChanges",
                json={"changes": [change]},
                headers=HEADERS,
                trust_env=False,
                timeout=60,
            )
            assert reply.status_code == 200, reply.text
            right.append(lists_of(writer))
            assert right[-1] != right[-2]

        def add(title):
            write(
                {
                    "put_page": {
                        "title": title,
                        "text": "It swims like an [[Otter]] or a [[Beaver]].",
                    }
                }
            )

        def await_replicas():
            for replica in replicas:
                eventually(lambda replica=replica: lists_of(replica) == right[-1])
            load.followed = len(right) - 1
            load.go_on()

        storage.start()
        stack.callback(storage.kill)
        writer = start(0, index, "--publish", URL)
        eventually(lambda: metric(writer, "seealso_replication_version", headers=HEADERS))
        replicas, right = [start(number, URL) for number in (1, 2, 3)], [lists_of(writer)]
        (block,) = (
            e.text for e in examples("docs/guides/read-replicas.md") if e.language == "nginx"
        )
        block = re.sub(r"10\.0\.0\.1(\d):50052", lambda m: f"127.0.0.1:{ports[int(m[1])]}", block)
        block = block.replace("listen 8080", f"listen 127.0.0.1:{front}")
        stack.enter_context(running_nginx(tmp_path, block, front))
        with Load(f"http://127.0.0.1:{front}").running() as load:
            load.go_on()
            kill(replicas.pop())
            add("Stoat")
            await_replicas()
            replicas.append(start(3, URL))
            await_replicas()

            kill(writer)
            shutil.rmtree(index)
            load.go_on()
            restore = [sys.executable, "-m", "seealso_cli", "restore", URL, "--out", index]
            subprocess.run(restore, env=env, check=True)
            writer = start(0, index, "--publish", URL)
            right.append(lists_of(writer))
            add("Mink")
            await_replicas()

            for part in (storage, writer, *replicas):
                assert not remote_addresses(part.process)
            storage.kill()
            write({"hide": {"page": "Mink"}})
            eventually(lambda: min(map(lag_of, [writer, *replicas])) > 3)
            storage.start()
            await_replicas()
            eventually(lambda: max(map(lag_of, [writer, *replicas])) < 3)

    assert {status for lists in right for status, _ in lists} == {200}
    assert "Mink" in str(right[-2])
    assert "Mink" not in str(right[-1])
    for followed, reply in load.replies:
        assert any(reply in lists for lists in right[followed:]), reply
