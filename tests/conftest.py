import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of real corpora, which are not ours to ship."""
    beside = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("SEEALSO_DATA", beside))
    if not folder.is_dir():
        pytest.skip("set SEEALSO_DATA to a folder of real corpora")
    return folder
