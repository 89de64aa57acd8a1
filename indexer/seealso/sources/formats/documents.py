"""Markdown, text and HTML files: alone, in a folder or in an archive."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import normalize

from seealso.errors import BadInput
from seealso.pages import Page
from seealso.sources.formats.base import ReadJob, Sample, SourceFormat

if TYPE_CHECKING:
    from seealso.sources.io.trees import Tree

MARKDOWN_SUFFIXES = {".md", ".markdown", ".mdown", ".mkd", ".mdx", ".txt", ".text"}
HTML_SUFFIXES = {".html", ".htm", ".xhtml"}


def _tree_of(job: ReadJob) -> "Tree":
    from seealso.sources.io.trees import open_tree
    from seealso.sources.options import path_matcher

    def is_excluded(folder: Path) -> bool:
        name = Path(os.path.relpath(folder.resolve(), job.path.resolve())).as_posix()
        return path_matcher(job.options.exclude_paths)(normalize("NFC", f"{name}/"))

    return open_tree(job.path, job.warn, is_excluded)


class _Documents(SourceFormat):
    READS_FOLDERS = True

    def pages(self, job: ReadJob) -> Iterator[Page]:
        from seealso.sources.folders import read_tree

        tree = _tree_of(job)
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

        tree = _tree_of(job)
        if files := data_files(tree):
            for path in (job.path / name for name in files if f"{name}/".startswith(job.parts)):
                yield from recognise(path, job.options).pages(replace(job, path=path, parts=("",)))
        elif job.options.format:
            raise BadInput(f"{job.path}: a folder, where a {job.options.format} file was expected")
        else:
            documents = read_tree(tree, "folder", job.options, job.workers, job.warn)
            yield from (page for name, page in documents if f"{name}/".startswith(job.parts))
