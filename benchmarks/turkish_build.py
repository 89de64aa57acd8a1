"""Time a whole Turkish build, with no cache, against fitting scikit-learn's TfidfVectorizer.

python benchmarks/turkish_build.py sozluk-entries.jsonl.gz
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer

LIMIT = 15


def fit_seconds(site: Path) -> float:
    with (gzip.open if site.suffix == ".gz" else open)(site, "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    start = time.perf_counter()
    TfidfVectorizer().fit(texts)
    return time.perf_counter() - start


def build_seconds(site: Path) -> float:
    """From the start of the command to its end, compiling the kernels included."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-c", "from seealso_cli.main import main; main()", "index"]
        command += [str(site), "--out", f"{folder}/index", "--language", "tr"]
        start = time.perf_counter()
        subprocess.run(command, check=True, env=os.environ | {"NUMBA_CACHE_DIR": f"{folder}/numba"})
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("site", type=Path, help="JSON Lines, plain or .gz")
    site = parser.parse_args().site
    fit, build = fit_seconds(site), build_seconds(site)
    print(f"fit {fit:.1f} s, build {build:.1f} s: {build / fit:.1f} times (limit {LIMIT})")
    sys.exit(build > LIMIT * fit)


if __name__ == "__main__":
    main()
