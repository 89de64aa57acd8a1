"""The wheel, unpacked outside the checkout, as an installer leaves it."""

import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hatchling.builders.wheel import WheelBuilder

from seealso.indexing import build_index
from seealso_cli.commands.demo import DATA, MARKER
from seealso_cli.main import main

pytestmark = pytest.mark.integration

ROOT = Path(__file__).parents[2]
PACKAGES = {
    "seealso": "indexer",
    "seealso_client": "client",
    "seealso_server": "server",
    "seealso_cli": "cli",
}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    [path] = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(path) as archive:
        yield archive


def leave_an_earlier_demo(folder):
    folder.mkdir()
    (folder / MARKER).touch()
    build_index([DATA / "films.jsonl"], folder / "wiki", language="en")


def lend_compiled_kernels(site):
    """Spare the test the compiler. Numba accepts a cache if the source has its old time."""
    source = ROOT / "indexer"
    for cached in source.rglob("*.nb[ic]"):
        module = cached.parents[1] / f"{cached.name.partition('.')[0]}.py"
        if module.exists():
            shutil.copystat(module, site / module.relative_to(source))
            (site / cached.parent.relative_to(source)).mkdir(exist_ok=True)
            shutil.copy(cached, site / cached.relative_to(source))


def test_it_holds_the_four_packages_whole_and_nothing_else(wheel):
    in_checkout = {
        file.relative_to(ROOT / folder).as_posix()
        for package, folder in PACKAGES.items()
        for file in (ROOT / folder / package).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == in_checkout
    assert any(name.endswith("/LICENSE") for name in wheel.namelist())


def test_the_demo_runs_from_it_and_its_next_steps_work(wheel, tmp_path, monkeypatch):
    site = tmp_path / "site"
    wheel.extractall(site)
    monkeypatch.chdir(tmp_path)
    leave_an_earlier_demo(Path("seealso-demo"))
    lend_compiled_kernels(site)
    program = [sys.executable, "-m", "seealso_cli"]
    installed = os.environ | {"PYTHONPATH": str(site)}
    where = [sys.executable, "-c", "import seealso_cli; print(seealso_cli.__file__)"]
    assert subprocess.check_output(where, env=installed, text=True).startswith(str(site))

    done = subprocess.run([*program, "demo"], env=installed, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    for title, answer in (("Otter", "Holt"), ("çay", "çaydanlık"), ("öğrenci", "üniversite")):
        assert answer in done.stdout.partition(f"Related to {title}")[2].partition("\n\n")[0]
    assert "Red Dust Landing" in done.stdout

    advice = done.stdout.partition("What to try next")[2].partition("For your own site")[0]
    steps = [shlex.split(line) for line in advice.splitlines() if line.startswith("  ")]
    assert len(steps) > 5
    for step in steps:
        assert step[:3] == program
        arguments = [*step[3:], "--help"] if step[3] == "serve" else step[3:]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0 and result.output, step
