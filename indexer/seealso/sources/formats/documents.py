"""Markdown, text and HTML files: alone, in a folder or in an archive."""

import re
from collections.abc import Iterator
from dataclasses import replace

from seealso.errors import BadInput
from seealso.pages import Page
from seealso.sources.formats.base import ReadJob, Sample, SourceFormat

MARKDOWN_SUFFIXES = {".md", ".markdown", ".mdown", ".mkd", ".mdx", ".txt", ".text"}
HTML_SUFFIXES = {".html", ".htm", ".xhtml"}


class _Documents(SourceFormat):
    READS_FOLDERS = True

    def pages(self, job: ReadJob) -> Iterator[Page]:
        from seealso.sources.folders import read_tree
        from seealso.sources.io.trees import open_tree

        tree = open_tree(job.path, job.warn)
        documents = read_tree(tree, self.NAMES[0], job.options, job.workers, job.warn)
        return (page for name, page in documents if f"{name}/".startswith(job.parts))


class Markdown(_Documents):
    NAMES = ("markdown",)

    def fits(self, sample: Sample) -> bool:
        return sample.suffix in MARKDOWN_SUFFIXES - {".txt"}  # That may be a table.


class Notes(_Documents):
    """Markdown as a plain folder, although it is a generator's project."""

    NAMES = ("notes",)

    def fits(self, sample: Sample) -> bool:
        return False


class Html(_Documents):
    NAMES = ("html",)

    def fits(self, sample: Sample) -> bool:
        return sample.suffix in HTML_SUFFIXES or (
            sample.is_markup and bool(re.search(r"(?i)<(!doctype )?html[\s>]", sample.head))
        )


class Folder(SourceFormat):
    """A folder or an archive, whose files tell what it is."""

    def fits(self, sample: Sample) -> bool:
        return sample.binary_kind == "folder"

    def pages(self, job: ReadJob) -> Iterator[Page]:
        from seealso.sources.folders import data_files, read_tree
        from seealso.sources.formats import recognise
        from seealso.sources.io.trees import open_tree

        tree = open_tree(job.path, job.warn)
        if files := data_files(tree):
            for path in (job.path / name for name in files if f"{name}/".startswith(job.parts)):
                yield from recognise(path, job.options).pages(replace(job, path=path, parts=("",)))
        elif job.options.format:
            raise BadInput(f"{job.path}: a folder, where a {job.options.format} file was expected")
        else:
            documents = read_tree(tree, "folder", job.options, job.workers, job.warn)
            yield from (page for name, page in documents if f"{name}/".startswith(job.parts))
