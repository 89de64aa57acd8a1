"""After `warm_up`, no list or change waits for a kernel."""

import shutil
import subprocess
import sys

PROGRAM = """
import gc, sys
from numba.extending import is_jitted
from seealso import Entry, Index, Page

def loaded():
    kernels = filter(is_jitted, gc.get_objects())
    return {(each.py_func.__name__, types) for each in kernels for types in each.signatures}

index = Index(sys.argv[1])
index.warm_up()
before, first = loaded(), next(index.export())
index.apply([Page(f"{first.title} anew", (Entry(index.page(first.id).excerpt),))])
for page in (first, *first.related):
    index.related(page.id), index.related(page.id, max_in_links=0), index.related(text=page.title)
print(loaded() - before)
"""


def test_in_a_new_process(topics, tmp_path):
    folder = shutil.copytree(topics.folder, tmp_path / "copy")
    run = subprocess.run([sys.executable, "-c", PROGRAM, folder], capture_output=True, text=True)
    assert run.stdout == "set()\n", run.stdout + run.stderr
