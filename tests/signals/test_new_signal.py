"""The architecture page's recipe for a new signal, followed in a process of its own."""

import re
import subprocess
import sys
from pathlib import Path

from support.invented_sites import page, unrelated_pages

RECIPE = Path(__file__).parents[2] / "docs" / "architecture.md"
PROGRAM = """
import sys
import seealso.signals
exec(sys.argv[2])
seealso.signals.SIGNALS += (Authors,)

from seealso import Index
from seealso.changes import SetFields
from seealso.generation.page_text import PageText
from seealso.index import engine_of

def reasons(index, one, other):
    with engine_of(index).reading() as reader:
        asked, its = (reader.page(reader.snapshot.require(name)) for name in (one, other))
        found = reader.generation[Authors].reasons(PageText(reader.snapshot, asked), its.page)
        return [reason.text for reason in found]

with Index(sys.argv[1]) as index:
    print(index.related("otter").related[0].id, reasons(index, "otter", "kiln"))
    index.apply([SetFields("kiln", {"author": "Bo"})])
    print(reasons(index, "otter", "kiln"), reasons(index, "holt", "kiln"))
"""


def test_two_files_add_a_signal_to_an_index_that_was_built_without_it(index_of):
    pages = [
        page("otter", "river holt fish", fields={"author": "Ada"}),
        page("holt", "river otter den", fields={"author": "Bo"}),
        page("kiln", "clay fire", fields={"author": "Ada"}),
    ]
    index = index_of([*pages, *unrelated_pages(20)])
    module = re.search(r"```python\n(.*?class Authors.*?)```", RECIPE.read_text(), re.DOTALL)[1]
    command = [sys.executable, "-c", PROGRAM, index.folder, module]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.stdout == "holt ['same author']\n[] ['same author']\n", run.stderr
