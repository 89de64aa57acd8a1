"""Decides where a call runs, whichever port it came by.

A cached reply or a plain list is answered at once, on the port's own thread. Other calls get a
thread. Those that could hold the interpreter for long go on from there to another process.
"""

from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from google.protobuf.message import Message

from seealso.errors import DamagedIndex, SeealsoError
from seealso.replication import ReadOnlyReplica
from seealso.serving import store_version
from seealso_client.v1.pages_pb2 import Receipt
from seealso_client.v1.related_pb2 import ListIndexesResponse
from seealso_server.admission import AT_ONCE, Deadline, Queue, QueueName
from seealso_server.auth.keys import Keyring, Scope
from seealso_server.failures import Failure
from seealso_server.options import ServerOptions
from seealso_server.process.bulk import BulkProcess
from seealso_server.process.served_index import ServedIndex
from seealso_server.process.served_indexes import ServedIndexes
from seealso_server.services import Endpoint
from seealso_server.services.related import one_list
from seealso_server.transport.encodings import ENCODINGS, EncodingName
from seealso_server.transport.reply_cache import ReplyCache

Result = TypeVar("Result")

_SMALL_BYTES = 2 << 10  # Such a request is parsed on the port's thread, and its reply is cached.
_BULK_BYTES = 64 << 10
# Further reads wait without a thread: starting one stalls the port, and each has working arrays.
# A write gets a thread in any case, so that an index which is locked holds up no other.
_READS, _READING_THREADS = ("plain", "lists", "ratings"), 8


class Call(NamedTuple):
    endpoint: Endpoint
    served: ServedIndex
    encoding: EncodingName
    data: bytes

    @property
    def cache_key(self) -> tuple[Hashable, bytes]:
        """All of the request is in it, so no option can be left out."""
        return (self.served.found.serial, self.encoding), self.data


class Dispatcher:
    def __init__(self, options: ServerOptions, shared: Path) -> None:
        self.options = options
        self.keyring = Keyring(options.keys, options.keys_file)
        self.indexes = ServedIndexes(options, shared)
        self.bulk = BulkProcess(options, shared)
        self.queues = {name: Queue(options.queue) for name in AT_ONCE}
        self._replies = ReplyCache()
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
        deadline.check()
        if len(call.data) > _SMALL_BYTES or not call.endpoint.repeatable:
            return self._submit(
                call.endpoint.queue, call.served, partial(self._answer, call, deadline)
            )
        try:
            return self._start_list(call, deadline)
        except DamagedIndex:
            call.served.suggest("repair")
            raise

    def _start_list(self, call: Call, deadline: Deadline) -> bytes | Future[bytes]:
        endpoint, served, encoding, data = call
        version = store_version(served.index)
        if reply := self._replies.get(call.cache_key, version):
            return reply
        request = ENCODINGS[encoding].parse(data, endpoint.method.request)
        plain = endpoint.cost(request) == "plain"
        if plain:
            question = partial(one_list, request=request)
            if message := served.current.ask(version, question):
                self._replies.put(
                    call.cache_key, version, reply := ENCODINGS[encoding].write(message)
                )
                return reply
            if message := served.held.ask(version, question):
                return ENCODINGS[encoding].write(message)
        work = partial(self._answer_and_cache, call, request, version, deadline)
        return self._submit("plain" if plain else endpoint.queue, served, work)

    def _answer_and_cache(
        self, call: Call, request: Message, version: int, deadline: Deadline
    ) -> bytes:
        reply = self._answer(call, deadline)
        if call.endpoint.cost(request) == "plain":
            call.served.current.loaded(version)
        if call.endpoint.repeatable and call.endpoint.repeatable(request):
            self._replies.put(call.cache_key, version, reply)
        return reply

    def run(
        self, served: ServedIndex, queue: QueueName, work: Callable[[], Result], deadline: Deadline
    ) -> Future[Result]:
        """Do work that is no call of the API, under the same limits."""

        def in_turn() -> Result:
            served.current.release()
            with deadline.holding(served.turns[queue]):
                return work()

        return self._submit(queue, served, in_turn)

    def load(
        self,
        endpoint: Endpoint,
        served: ServedIndex,
        encoding: EncodingName,
        batches: Iterator[bytes],
        deadline: Deadline,
    ) -> bytes:
        """Apply each batch of a stream as a call of its own, and sum the receipts."""
        changed = 0
        self.queues[endpoint.queue].enter()
        try:
            for number, data in enumerate(batches, 1):
                try:
                    reply = self._answer(Call(endpoint, served, encoding, data), deadline)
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
        if served.is_replica and not endpoint.method.read_only:
            raise ReadOnlyReplica
        served.current.release()
        if len(data) <= _BULK_BYTES:
            request = ENCODINGS[encoding].parse(data, endpoint.method.request)
            if (cost := endpoint.cost(request)) != "bulk":
                with deadline.holding(served.turns["plain" if cost == "plain" else queue]):
                    return ENCODINGS[encoding].write(endpoint.answer(served, request, deadline))
        job = (served.found, endpoint.method.name, encoding, data)
        if queue != "writes":
            return self.bulk.answer(job, deadline)
        with deadline.holding(served.turns[queue]):
            return self.bulk.answer(job, deadline)
