"""SQLite's files."""

from collections.abc import Iterator

from seealso.pages import Page
from seealso.sources.formats.base import ReadJob, Sample, SourceFormat


class Sqlite(SourceFormat):
    def fits(self, sample: Sample) -> bool:
        return sample.binary_kind == "sqlite"

    def pages(self, job: ReadJob) -> Iterator[Page]:
        from seealso.sources.databases.pages import query_pages

        return query_pages(job.path, job.options, job.warn, job.checkpoint)
