"""Writing small sources, and reading them back."""

from seealso.sources.options import ReadOptions
from seealso.sources.reading import read_pages


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read(path, warnings=None, **options):
    warn = (warnings if warnings is not None else []).append
    return list(read_pages(path, ReadOptions(**options), warn=warn))


def read_file(folder, name, content, warnings=None, **options):
    return read(write(folder, {name: content}) / name, warnings, **options)


def by_id(pages):
    return {page.id: page for page in pages}


def visible(pages):
    return {page.id for page in pages if not page.hidden}


def targets(page):
    return [link.target for entry in page.entries for link in entry.links]


def text(page):
    return " ".join(" ".join(entry.text for entry in page.entries).split())
