import shutil

import pytest

from seealso.indexing import build_index
from support.store_sites import RIVER_SITE


@pytest.fixture(scope="session")
def built_river_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("river") / "index"
    build_index(RIVER_SITE, folder, language="en")
    return folder


@pytest.fixture
def index(built_river_site, tmp_path):
    """A copy of a small English index, to change at will."""
    return shutil.copytree(built_river_site, tmp_path / "index")
