import shutil
from contextlib import ExitStack

import pytest

from seealso import Index
from seealso.events import Events
from seealso.indexing import build_index
from seealso.ratings import Ratings
from support import film_site, shop_site


@pytest.fixture(scope="session")
def film_indexes(tmp_path_factory):
    """The pages alone; fitted with pages as items; and fitted with a catalogue."""
    folder = tmp_path_factory.mktemp("films")
    build_index(film_site.pages(), folder / "bare", language="en")
    with Index(shutil.copytree(folder / "bare", folder / "fitted")) as index:
        Ratings(index).fit(film_site.ratings())
    with Index(shutil.copytree(folder / "bare", folder / "listed")) as index:
        Ratings(index).fit(film_site.numbered_ratings(), items=film_site.items())
    return folder


@pytest.fixture
def open_ratings():
    """Each call shares nothing with the others, like another process."""
    with ExitStack() as stack:
        yield lambda folder: Ratings(stack.enter_context(Index(folder)))


@pytest.fixture
def bare(film_indexes, tmp_path, open_ratings):
    return open_ratings(shutil.copytree(film_indexes / "bare", tmp_path / "bare"))


@pytest.fixture
def fitted(film_indexes, tmp_path, open_ratings):
    return open_ratings(shutil.copytree(film_indexes / "fitted", tmp_path / "fitted"))


@pytest.fixture
def listed(film_indexes, tmp_path, open_ratings):
    return open_ratings(shutil.copytree(film_indexes / "listed", tmp_path / "listed"))


@pytest.fixture
def index_of(tmp_path, open_ratings):
    def build(pages, language="en"):
        build_index(pages, tmp_path / "own", language=language)
        return open_ratings(tmp_path / "own")

    return build


@pytest.fixture(scope="session")
def shop_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop") / "index"
    build_index(shop_site.pages(), folder, language="en")
    return folder


@pytest.fixture
def empty_shop(shop_folder, tmp_path):
    with Index(shutil.copytree(shop_folder, tmp_path / "shop")) as index:
        yield Events(index)


@pytest.fixture
def shop(empty_shop):
    empty_shop.add(shop_site.orders())
    return empty_shop
