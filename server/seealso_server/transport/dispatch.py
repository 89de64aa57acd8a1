"""Decides where a call runs, whichever port it came by.

A kept reply or a plain list is answered on the port's own thread, at once, and so is a quick list
while the port is idle. Other calls get a thread. Those that could hold the interpreter for long go
on from there to another process.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

from google.protobuf.message import Message

from seealso.errors import DamagedIndex, SeealsoError
from seealso_client.v1.pages_pb2 import Receipt
from seealso_client.v1.related_pb2 import ListIndexesResponse
from seealso_server.admission import AT_ONCE, Deadline, Queue, QueueName
from seealso_server.auth.keys import Keyring, Scope
from seealso_server.failures import Failure
from seealso_server.options import ServerOptions
from seealso_server.process.bulk import BulkProcess
from seealso_server.process.served_index import ServedIndex
from seealso_server.process.served_indexes import ServedIndexes
from seealso_server.quick_calls import QuickCalls
from seealso_server.services import Endpoint
from seealso_server.transport.encodings import ENCODINGS, EncodingName
from seealso_server.transport.reply_cache import ReplyCache

Result = TypeVar("Result")

_SMALL_BYTES = 2 << 10  # Such a request is parsed on the port's thread, and its reply may be kept.
_BULK_BYTES = 64 << 10
# Further reads wait without a thread: starting one stalls the port, and each has working arrays.
# A write gets a thread in any case, so that an index which is locked holds up no other.
_READS, _READING_THREADS = ("plain", "lists", "ratings"), 8


class Call(NamedTuple):
    endpoint: Endpoint
    served: ServedIndex
    encoding: EncodingName
    data: bytes


class Dispatcher:
    def __init__(self, options: ServerOptions, shared: Path) -> None:
        self.options = options
        self.keyring = Keyring(options.keys, options.keys_file)
        self.indexes = ServedIndexes(options, shared)
        self.bulk = BulkProcess(options, shared)
        self.queues = {name: Queue(options.queue) for name in AT_ONCE}
        self._replies = ReplyCache()
        self._quick = QuickCalls()
        self._threads = {
            name: ThreadPoolExecutor(_READING_THREADS if name in _READS else options.queue)
            for name in AT_ONCE
        }

    def index_for(self, authorization: str | None, index: str | None, scope: Scope) -> ServedIndex:
        """The key is checked first, so that only its holder learns which indexes there are."""
        access = self.keyring.access(authorization)
        name = self.indexes.resolve(index or access.only_index)
        access.require(scope, name)
        return self.indexes.get(name)

    def list_indexes(self, authorization: str | None) -> Message:
        access, reply = self.keyring.access(authorization), ListIndexesResponse()
        for name, available in self.indexes.names().items():
            if access.scopes(name):
                reply.indexes.add(name=name, available=available)
        return reply

    def start(self, call: Call, deadline: Deadline) -> bytes | Future[bytes]:
        """The reply if it is at hand, or else its future. This never waits."""
        endpoint, served, encoding, data = call
        deadline.check()
        queue = endpoint.queue
        if len(data) > _SMALL_BYTES or not endpoint.repeatable:
            return self._submit(queue, served, lambda: self._answer(call, deadline))
        try:
            key, version = (served.found.serial, encoding, data), served.index.store.version()
            if reply := self._replies.get(key, version):
                return reply
            request = ENCODINGS[encoding].parse(data, endpoint.method.request)
            cost = endpoint.cost(request)
            plain = cost == "plain"

            def answer(source: ServedIndex) -> bytes:
                return _encoded(call, source, request, deadline)

            if plain and version == served.loaded_version:
                self._replies.put(key, version, reply := served.from_current(version, answer))
                return reply
            if plain and (reply := served.from_held(version, answer)):
                return reply
            kind = (served.found.serial, version, len(data).bit_length(), endpoint.kind(request))

            def computed(on_the_port: bool = False) -> bytes:
                with self._quick.timing(kind, on_the_port):
                    return served.from_current(version, answer)

            def kept(reply: bytes) -> bytes:
                if endpoint.repeatable and endpoint.repeatable(request):
                    self._replies.put(key, version, reply)
                return reply

            if not (plain or self.queues[queue].calls) and self._quick.allow(kind):
                return kept(computed(on_the_port=True))
        except DamagedIndex:
            served.suggest("repair")
            raise

        queue = "plain" if plain else queue

        def answer_and_keep() -> bytes:
            if cost == "bulk":
                return kept(self._answer(call, deadline))
            with deadline.holding(served.turns[queue]):
                reply = computed()
            if plain:
                served.loaded_version = version
            return kept(reply)

        return self._submit(queue, served, answer_and_keep)

    def run(
        self, served: ServedIndex, queue: QueueName, work: Callable[[], Result], deadline: Deadline
    ) -> Future[Result]:
        """Do work that is no call of the API, under the same limits."""

        def in_turn() -> Result:
            served.release_current()
            with deadline.holding(served.turns[queue]):
                return work()

        return self._submit(queue, served, in_turn)

    def load(
        self, endpoint: Endpoint, served: ServedIndex, batches: Iterator[bytes], deadline: Deadline
    ) -> bytes:
        """Apply each batch of a stream as a call of its own, and sum the receipts."""
        changed = 0
        self.queues[endpoint.queue].enter()
        try:
            for number, data in enumerate(batches, 1):
                try:
                    reply = self._answer(Call(endpoint, served, "protobuf", data), deadline)
                except SeealsoError as error:
                    raise Failure(error, f"batch {number} (those before it are stored): ") from None
                changed += Receipt.FromString(reply).changed
        finally:
            self.queues[endpoint.queue].leave()
        return Receipt(changed=changed).SerializeToString()

    def _submit(
        self, queue: QueueName, served: ServedIndex, work: Callable[[], Result]
    ) -> Future[Result]:
        def admitted() -> Result:
            try:
                return work()
            except DamagedIndex:
                served.suggest("repair")
                raise
            finally:
                self.queues[queue].leave()

        self.queues[queue].enter()
        return self._threads[queue].submit(admitted)

    def _answer(self, call: Call, deadline: Deadline) -> bytes:
        endpoint, served, encoding, data = call
        queue = endpoint.queue
        served.release_current()  # Or a change would be applied to a second copy of the arrays.
        if len(data) <= _BULK_BYTES:
            request = ENCODINGS[encoding].parse(data, endpoint.method.request)
            if (cost := endpoint.cost(request)) != "bulk":
                with deadline.holding(served.turns["plain" if cost == "plain" else queue]):
                    return _encoded(call, served, request, deadline)
        job = (served.found, endpoint.method.name, encoding, data)
        if queue != "writes":
            return self.bulk.answer(job, deadline)
        with deadline.holding(served.turns[queue]):
            return self.bulk.answer(job, deadline)


def _encoded(call: Call, served: ServedIndex, request: Message, deadline: Deadline) -> bytes:
    reply = call.endpoint.answer(served, request, deadline)
    return ENCODINGS[call.encoding].write(reply, call.endpoint.method.reply)
