"""Make a corpus of WordNet (Princeton University), with a page for each headword.

apt-get install dict-wn
python -m benchmarks.make_wordnet > wordnet.jsonl
"""

import gzip
import json
import re
from pathlib import Path

from benchmarks.make_foldoc import Definition, make_pages

DEBIAN_FILE = Path("/usr/share/dictd/wn.dict.dz")
DEFINITION = re.compile(r"^(?!00-?database)(\S.*)\n((?: .*\n)+)", re.MULTILINE)


def main() -> None:
    found = DEFINITION.findall(gzip.decompress(DEBIAN_FILE.read_bytes()).decode())
    definitions = [Definition([name], " ".join(text.split()), []) for name, text in found]
    for page in make_pages(definitions):
        print(json.dumps(page, ensure_ascii=False))


if __name__ == "__main__":
    main()
