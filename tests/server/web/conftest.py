import shutil
from urllib.parse import urlsplit

import httpx
import pytest
from selenium.webdriver import Firefox, FirefoxOptions, FirefoxService

from seealso import Index
from support.browser import RATINGS_KEY, READ_KEY, WRITE_KEY, build_site, other_site
from support.programs import require
from support.running_server import serving

_QUIET = {
    "network.dns.disabled": True,  # So it reaches only the addresses that it is given.
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
    "app.normandy.enabled": False,
    "media.gmp-manager.updateEnabled": False,
}


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    return build_site(tmp_path_factory.mktemp("web"))


@pytest.fixture(scope="package")
def host():
    with other_site() as served:
        yield served


@pytest.fixture(scope="package")
def server(site, tmp_path_factory):
    """Without keys, and with the box off. Its tests leave the index as it is."""
    with serving(shutil.copytree(site, tmp_path_factory.mktemp("open") / "index")) as running:
        yield running


@pytest.fixture(scope="package")
def keyed(site, host, tmp_path_factory):
    """With keys and two workers, and with the box on for `host`."""
    folder = shutil.copytree(site, tmp_path_factory.mktemp("keyed") / "index")
    keys = [f"read:{READ_KEY}", f"write,ratings:{WRITE_KEY}", f"ratings:{RATINGS_KEY}"]
    options = {"keys": keys, "embed_origins": [host[0]], "workers": 2, "auto_rebuild": False}
    with serving(folder, **options) as running:
        yield running


@pytest.fixture(scope="package")
def index(keyed):
    with Index(keyed.folder) as opened:
        yield opened


@pytest.fixture(scope="package")
def http(keyed):
    """Each request has a connection of its own, so both workers get some."""
    headers = {"connection": "close"}
    with httpx.Client(base_url=keyed.url, headers=headers, timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture(scope="package")
def firefox():
    """With both programs named, Selenium fetches nothing."""
    require("firefox-esr", "geckodriver")
    options = FirefoxOptions()
    options.binary_location, options.enable_bidi = shutil.which("firefox-esr"), True
    options.add_argument("--headless")
    options.preferences.update(_QUIET)
    with Firefox(options, FirefoxService(shutil.which("geckodriver"))) as driver:
        faults, phone = [], {"width": 340, "height": 720}
        driver.script.add_javascript_error_handler(faults.append)
        driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=phone)
        driver.implicitly_wait(60)
        yield driver
    assert faults == []


@pytest.fixture
def visit(browser):
    """`visit(url, key=..., **context options)` gives a tab in a new profile.

    A test fails if any script ran an alert, threw, broke the content policy or left loopback.
    """
    contexts, faults = [], []

    def on_console(message):
        if message.type == "error" and not any(
            expected in message.text for expected in ("Failed to load resource", "CORS policy")
        ):
            faults.append(message.text)

    def on_request(request):
        if urlsplit(request.url.removeprefix("blob:")).hostname not in ("127.0.0.1", "localhost"):
            faults.append(request.url)

    def open_tab(url, key=None, **options):
        if key:
            origin = "{0.scheme}://{0.netloc}".format(urlsplit(url))
            stored = [{"name": "seealso.key", "value": key}]
            options["storage_state"] = {"origins": [{"origin": origin, "localStorage": stored}]}
        contexts.append(browser.new_context(**{"locale": "en-GB", **options}))
        tab = contexts[-1].new_page()
        tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        tab.on("pageerror", faults.append)
        tab.on("console", on_console)
        tab.on("request", on_request)
        tab.goto(url)
        return tab

    yield open_tab
    for context in contexts:
        context.close()
    assert faults == []
