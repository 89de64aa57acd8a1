"""The XML exports of wikis and blogs."""

import re
from collections.abc import Iterator

from seealso.pages import Page
from seealso.sources.formats.base import ReadJob, Sample, SourceFormat
from seealso.sources.formats.documents import HTML_SUFFIXES


class _Export(SourceFormat):
    DATA_SUFFIXES = (".xml",)
    SIGN: str  # A pattern that is found near the start.

    def fits(self, sample: Sample) -> bool:
        is_web_page = sample.suffix in HTML_SUFFIXES
        return not is_web_page and sample.is_markup and bool(re.search(self.SIGN, sample.head))


class MediaWiki(_Export):
    NAMES = ("mediawiki",)
    SIGN = r"<(\w+:)?mediawiki[\s>]"

    def pages(self, job: ReadJob) -> Iterator[Page]:
        from seealso.sources.wiki.mediawiki import read_dump

        return read_dump(job.path, job.options, job.workers, job.warn)


class WordPress(_Export):
    NAMES = ("wordpress",)
    SIGN = r"wordpress\.org/export/"

    def pages(self, job: ReadJob) -> Iterator[Page]:
        from seealso.sources.wiki.wordpress import read_export

        return read_export(job.path, job.options, job.warn)
