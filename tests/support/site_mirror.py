"""Reading a live source again and again, as an index does, without the cost of building one."""

import shutil

from seealso.progress import silent
from seealso.sources.live.base import Checkpoint
from seealso.sources.options import ReadOptions
from seealso.sources.reading import live_pages


class Mirror:
    def __init__(self, address, folder, **options):
        self.address, self._options = address, ReadOptions(**options)
        self._unfinished = folder / "unfinished"
        self.pages, self.notes, self.warnings = {}, {}, []

    def sync(self):
        """Returns the pages that are shown. If it raises, nothing has changed."""
        checkpoint = Checkpoint(dict(self.notes), None, lambda: set(self.pages), self._unfinished)
        read = live_pages(
            self.address, self._options, None, self.warnings.append, checkpoint, silent
        )
        self.given = {page.id: page for page in read}
        kept = () if checkpoint.deleted is None else self.pages.keys() - checkpoint.deleted
        self.pages = {name: self.pages[name] for name in kept} | self.given
        self.notes = checkpoint.notes
        shutil.rmtree(self._unfinished, ignore_errors=True)
        return shown(self.pages.values())


def shown(pages):
    return {page.id: page for page in pages if not page.hidden}
