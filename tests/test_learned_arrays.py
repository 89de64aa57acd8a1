"""Damage to learned arrays is noticed, and never gives other numbers."""

import numpy as np
import pytest

from seealso import learned_arrays

ARRAYS = {"weights": np.arange(6, dtype=np.float32).reshape(2, 3), "names": np.array(["a", "ğ"])}


def plain(arrays):
    return {name: (array.dtype, array.tolist()) for name, array in arrays.items()}


def test_a_file_gives_back_what_was_written(tmp_path):
    learned_arrays.write(tmp_path / "a.npz", ARRAYS)
    assert plain(learned_arrays.read(tmp_path / "a.npz")) == plain(ARRAYS)
    assert [path.name for path in tmp_path.iterdir()] == ["a.npz"]


def test_no_damaged_byte_changes_an_array():
    whole, noticed = learned_arrays.pack(ARRAYS), 0
    for at in range(len(whole)):
        try:
            found = learned_arrays.unpack(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :])
        except ValueError:
            noticed += 1
        else:
            assert plain(found).items() <= plain(ARRAYS).items()
    assert noticed > len(whole) / 2


@pytest.mark.parametrize("size", [0, 3, 200, -1])
def test_a_file_that_was_cut_short_is_refused(size):
    with pytest.raises(ValueError, match="damaged"):
        learned_arrays.unpack(learned_arrays.pack(ARRAYS)[:size])
