"""What a unary gRPC call costs on each server that Python has, when the reply is ready as bytes.

It needs `pip install granian pyvoy`, which the package does not use.
"""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import psutil

from benchmarks.related.report import markdown
from scripts.free_ports import free_ports
from seealso_server.transport import grpc_events

SERVICE, METHOD, REPLY = "bench.Bare", "Call", b"x" * 400
PATH = f"/{SERVICE}/{METHOD}"
CALLS = 5_000
THIS = "benchmarks.server.transports"
COMMANDS = {
    "grpcio's own handlers": f"python -m {THIS} threads",
    "grpcio's completion queue, as seealso serves": f"python -m {THIS} events",
    "pyvoy": f"pyvoy {THIS}:asgi --address 127.0.0.1 --port",
    "granian": f"granian {THIS}:asgi --interface asginl --http 2 --host 127.0.0.1 --port",
}


async def asgi(scope, receive, send) -> None:
    if scope["type"] != "http":
        return
    while (await receive()).get("more_body"):
        pass
    headers = [(b"content-type", b"application/grpc")]
    await send({"type": "http.response.start", "status": 200, "headers": headers, "trailers": True})
    await send({"type": "http.response.body", "body": len(REPLY).to_bytes(5, "big") + REPLY})
    await send({"type": "http.response.trailers", "headers": [(b"grpc-status", b"0")]})


def serve(kind: str, port: str) -> None:
    server = grpc.server(ThreadPoolExecutor(16))
    server.add_insecure_port(f"127.0.0.1:{port}")
    if kind == "events":
        grpc_events.start(server, {PATH: lambda call: call.receive(lambda _: call.reply(REPLY))})
    else:
        handler = grpc.unary_unary_rpc_method_handler(lambda request, context: REPLY)
        server.add_registered_method_handlers(SERVICE, {METHOD: handler})
        server.start()
    server.wait_for_termination()


def measure(server: psutil.Popen, port: int) -> tuple[float, float]:
    def cpu_seconds() -> float:
        return sum(sum(each.cpu_times()[:2]) for each in (server, *server.children(True)))

    with grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
        call, times = channel.unary_unary(PATH), []
        for _ in range(CALLS // 10):
            call(b"Otter", wait_for_ready=True, timeout=60)
        before = cpu_seconds()
        for _ in range(CALLS):
            started = time.perf_counter()
            call(b"Otter")
            times.append(time.perf_counter() - started)
    return 1e6 * statistics.median(times), 1e6 * (cpu_seconds() - before) / CALLS


def rows() -> Iterator[tuple[object, ...]]:
    for name, command in COMMANDS.items():
        (port,) = free_ports(1)
        program, *arguments = command.split()
        run = [Path(sys.executable).with_name(program), *arguments, str(port)]
        with psutil.Popen(run, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
            try:
                yield name, *measure(server, port)
            except grpc.RpcError as error:
                yield name, f"no gRPC: {error.details()}", ""
            finally:
                server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", nargs="*", help=argparse.SUPPRESS)  # How it starts its own.
    if server := parser.parse_args().server:
        serve(*server)
    else:
        print(markdown(("Server", "Median, µs", "Server's CPU, µs a call"), rows()))
