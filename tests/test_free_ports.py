"""The ports on which tests and benchmarks start their servers."""

import socket
import subprocess
import sys

from scripts.free_ports import free_ports


def test_a_port_is_given_once_though_nothing_listens_on_it(pytestconfig):
    ours = [*free_ports(3), *free_ports(2)]
    ask = "from scripts.free_ports import free_ports; print(*free_ports(4))"
    theirs = subprocess.check_output([sys.executable, "-c", ask], cwd=pytestconfig.rootpath)
    assert len({*ours, *map(int, theirs.split())}) == 9
    for port in ours:
        socket.create_server(("127.0.0.1", port)).close()


def test_the_system_gives_none_of_them_to_a_listener_that_names_no_port():
    ours = free_ports(2)
    for _ in range(100):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            assert listener.getsockname()[1] > max(ours)
