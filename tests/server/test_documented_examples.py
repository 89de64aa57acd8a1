"""The examples of docs/reference/api.md run as they are written."""

import os
import re
import subprocess
from pathlib import Path

from support.programs import require
from support.running_server import serving
from support.server_sites import fresh_index

PAGE = (Path(__file__).parents[2] / "docs" / "reference" / "api.md").read_text()


def test_in_python_and_with_curl(tmp_path_factory, monkeypatch, capsys):
    require("curl")
    folder = fresh_index(tmp_path_factory)
    monkeypatch.chdir(folder.parent)
    with serving(folder.rename("wiki.index"), auto_rebuild=False) as server:
        page = PAGE.replace("127.0.0.1:50051", server.address)
        page = page.replace("http://127.0.0.1:50052", server.url)
        exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
        assert "Otter mug 12" in capsys.readouterr().out
        (script,) = re.findall(r"```sh\n(curl .*?)```", page, re.DOTALL)
        env = os.environ | {"no_proxy": "127.0.0.1"}
        printed = subprocess.check_output(["sh", "-ec", script], env=env, text=True)
        assert '"related":[{' in printed and '"changed":' in printed
