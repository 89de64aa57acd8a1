import pytest

from seealso import Settings, build_index
from seealso.evaluation import evaluate
from support.invented_sites import topic_site


@pytest.fixture(scope="package")
def counts():
    return Settings(skip_terms=12, terms=1_200, concepts=120, concept_words=30, targets=150)


@pytest.fixture(scope="package")
def pages():
    return topic_site(pages=300, topics=10)


@pytest.fixture(scope="package")
def folder(tmp_path_factory, pages, counts):
    """An index that no test changes."""
    out = tmp_path_factory.mktemp("evaluated") / "index"
    build_index(pages, out, language="en", settings=counts)
    return out


@pytest.fixture(scope="package")
def report(folder):
    return evaluate(folder, complete=True)
