import csv
import io
import json
import os
import stat
from pathlib import Path

import pytest

from seealso.errors import BadInput
from seealso_cli import output


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    out = tmp_path / "lists.csv"
    out.write_text("old")
    with pytest.raises(KeyboardInterrupt), output.output_file(out) as file:
        file.write("half")
        file.flush()
        raise KeyboardInterrupt
    assert out.read_text() == "old"
    assert list(tmp_path.iterdir()) == [out]


def test_a_replaced_file_keeps_its_mode_and_a_link_stays_a_link(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.write_text("old")
    real.chmod(0o600)
    link.symlink_to(real)
    with output.output_file(link) as file:
        file.write("çay")
    assert link.is_symlink()
    assert real.read_bytes() == "çay".encode()
    assert stat.S_IMODE(real.stat().st_mode) == 0o600


@pytest.mark.parametrize("alias", [Path.symlink_to, Path.hardlink_to])
def test_an_input_is_not_overwritten_under_another_name(tmp_path, alias):
    pairs, other = tmp_path / "pairs.csv", tmp_path / "other.csv"
    pairs.write_text("a,b")
    alias(other, pairs)
    with pytest.raises(BadInput, match="is an input"), output.output_file(other, inputs=[pairs]):
        pass
    assert pairs.read_text() == "a,b"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("index/x.csv", "inside the index"),
        ("shortcut/x.csv", "inside the index"),
        ("index", "is a folder"),
        ("absent/x.csv", "there is no folder"),
    ],
)
def test_wrong_places_are_refused(tmp_path, name, message):
    index = tmp_path / "index"
    index.mkdir()
    (tmp_path / "shortcut").symlink_to(index)
    with pytest.raises(BadInput, match=message), output.output_file(tmp_path / name, index=index):
        pass
    assert not any(index.iterdir())


def test_a_named_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    with output.output_file(pipe) as file:
        file.write("line")
    assert os.read(reader, 10) == b"line"
    os.close(reader)


def test_csv_text_is_never_a_formula_and_can_be_read_back():
    cells = ["=1+1", "+x", "-oid", "@home", " =1", "\tx", "-1", "007", "'tis", "a\n=b"]
    file = io.StringIO(newline="")
    output.write_csv(file, ["cell"], [[cell] for cell in [*cells, -0.5]])
    file.seek(0)
    written = [row[0] for row in csv.reader(file)][1:]
    assert written == ["'" + cell for cell in cells[:6]] + cells[6:] + ["-0.5"]
    assert [output.unguarded(cell) for cell in written[:-1]] == cells


def test_a_table_aligns_wide_letters_and_escapes_controls(capsys):
    output.print_table(["Title", "N"], [["日本", 1200], ["\x1b\u202e", 0.5]])
    assert capsys.readouterr().out.splitlines() == [
        "Title           N",
        "日本        1,200",
        r"\x1b\u202e  0.500",
    ]


def test_json_is_one_safe_line_with_the_same_text():
    text = "ışık \x1b \x9b \u2028 \u202e\n"
    line = output.to_json(text)
    assert line.isprintable() and "ışık" in line
    assert json.loads(line) == text
