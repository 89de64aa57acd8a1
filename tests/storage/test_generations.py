"""Derived files are verified as they are used, and rebuilt when they are damaged."""

import pytest

from benchmarks.bit_flips import flip_bits
from seealso import Index
from seealso.errors import DamagedIndex
from seealso.storage import generations


@pytest.fixture
def all_mapped(monkeypatch):
    monkeypatch.setattr(generations, "_LARGEST_COPIED_BYTES", 0)
    monkeypatch.setattr("seealso.query.mappings._SECONDS_BETWEEN_LOOKS_AT_FILES", 0)


def test_a_flipped_bit_gives_no_crash_and_no_wrong_list(index):
    counts = flip_bits(index, flips=40, repairs=3)
    assert counts["found"] > 20
    assert counts["rebuilt"]


def test_a_list_reads_only_the_files_that_it_needs(index, all_mapped):
    with Index(index) as reader:
        reader.related("otter")
    (folder,) = (index / "generations").iterdir()
    assert 0 < len(generations._verified(folder)) < len(list(folder.iterdir()))


def test_damage_to_a_file_that_is_open_is_found(index, all_mapped):
    with Index(index, repair=False) as strict, Index(index) as mending:
        before = strict.related("otter"), mending.related("otter")
        for path in index.glob("generations/*/*.npy"):
            with path.open("r+b") as file:
                file.seek(-1, 2)
                file.write(b"\x55")
        with pytest.raises(DamagedIndex, match="fails its checksum"):
            strict.related("otter")
        assert (mending.related("otter"), strict.related("otter")) == before
