import os
import shutil
from pathlib import Path

import pytest

# Most tests are of invented words, which mean nothing to an encoder. Subprocesses inherit this.
os.environ["SEEALSO_ENCODER"] = "none"

pytest_plugins = ["support.index_fixtures"]

_QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.integration)


@pytest.fixture(scope="session")
def real_data():
    """The folder of real corpora, which are not ours to ship."""
    beside = Path(__file__).resolve().parents[2] / "shared" / "data"
    folder = Path(os.environ.get("SEEALSO_DATA", beside))
    if not folder.is_dir():
        pytest.skip("set SEEALSO_DATA to a folder of real corpora")
    return folder


@pytest.fixture(scope="module")
def browser():
    """Not for longer than a module: while it is open, no other test can run an event loop."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET_CHROMIUM)
