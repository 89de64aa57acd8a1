import shutil
from importlib import resources

import pytest

from seealso import Index
from seealso.indexing import build_index


@pytest.fixture(scope="session")
def wiki_source():
    return resources.files("seealso_cli") / "demo_data" / "wiki.jsonl"


@pytest.fixture(scope="session")
def built_wiki(wiki_source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study") / "index"
    build_index([wiki_source], folder, language="en")
    return folder


@pytest.fixture
def index(built_wiki, tmp_path):
    with Index(shutil.copytree(built_wiki, tmp_path / "index")) as opened:
        yield opened
