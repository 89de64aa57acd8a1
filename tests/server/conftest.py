import pytest

from seealso import Index
from seealso_client import Client
from support.running_server import serving
from support.server_sites import fresh_index


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A server without keys, for tests that leave its index as it is."""
    with serving(fresh_index(tmp_path_factory)) as running:
        yield running


@pytest.fixture(scope="session")
def client(server):
    with Client(server.address) as connected:
        yield connected


@pytest.fixture(scope="session")
def index(server):
    with Index(server.folder) as opened:
        yield opened
