from contextlib import ExitStack
from itertools import count

import pytest

from seealso import Index, Settings, build_index
from support.invented_sites import topic_site


@pytest.fixture
def index_of(tmp_path):
    """Build an index of these pages and open it. Only the test itself rebuilds it."""
    numbers = count()
    with ExitStack() as opened:

        def build(pages, language="en", **options):
            folder = tmp_path / f"index-{next(numbers)}"
            build_index(pages, folder, language=language, **options)
            return opened.enter_context(Index(folder, keep_fresh=False))

        yield build


@pytest.fixture(scope="session")
def paper_counts():
    """Small enough that every one of the paper's cuts takes effect on the site of topics."""
    return Settings(skip_terms=12, terms=1_200, concepts=120, concept_words=35, targets=90)


@pytest.fixture(scope="session")
def topic_pages():
    return topic_site()


@pytest.fixture(scope="session")
def topics(tmp_path_factory, topic_pages, paper_counts):
    """An open index of `topic_pages`, which no test changes."""
    folder = tmp_path_factory.mktemp("topics") / "index"
    build_index(topic_pages, folder, language="en", settings=paper_counts)
    with Index(folder) as index:
        yield index
