import pytest

from seealso.sources.live.web import fetcher
from support.site_mirror import Mirror
from support.small_site import small_site


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(fetcher, "PAUSE", 0)
    monkeypatch.setattr(fetcher, "FIRST_WAIT", 0)


@pytest.fixture
def site():
    with small_site() as served:
        yield served


@pytest.fixture
def other_host():
    with small_site() as served:
        yield served


@pytest.fixture
def mirror_of(tmp_path):
    return lambda address, **options: Mirror(address, tmp_path, **options)
