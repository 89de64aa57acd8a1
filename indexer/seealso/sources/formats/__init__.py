"""The formats of sources. A new one is a subclass of `SourceFormat` and a line in `FORMATS`."""

from pathlib import Path
from typing import TYPE_CHECKING

from seealso.errors import BadInput
from seealso.sources.formats import databases, documents, exports, tables
from seealso.sources.formats.base import Sample, SourceFormat

if TYPE_CHECKING:
    from seealso.sources.options import ReadOptions

# The first that fits a source reads it. Binary formats stand before those that look at the text.
FORMATS: tuple[SourceFormat, ...] = (
    documents.Folder(),
    tables.Parquet(),
    databases.Sqlite(),
    tables.Workbook(),
    documents.Markdown(),
    documents.Notes(),
    exports.MediaWiki(),
    exports.WordPress(),
    documents.Html(),
    tables.Ghost(),
    tables.JsonLines(),
    tables.JsonArray(),
    tables.Delimited(),
)


def format_names() -> list[str]:
    """What `--format` takes."""
    return sorted(name for one in FORMATS for name in one.NAMES)


def data_suffixes() -> set[str]:
    """The endings of files that hold many pages, such as the parts of an export."""
    return {suffix for one in FORMATS for suffix in one.DATA_SUFFIXES}


def recognise(path: Path, options: "ReadOptions") -> SourceFormat:
    """The format that the user named, or else the one that the content or the name tells."""
    for one in FORMATS:
        if options.format in one.NAMES and (one.READS_FOLDERS or not path.is_dir()):
            return one
    sample = Sample(path, options.encoding)
    for one in FORMATS:
        if one.fits(sample):
            return one
    raise BadInput(f"{path}: this is neither a MediaWiki dump nor a WordPress export")
