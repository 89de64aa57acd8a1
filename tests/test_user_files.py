"""A rewritten file differs in its content alone."""

import errno
import os
import resource

import pytest

from seealso import user_files

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


def put_in_place(path, data):
    (staged := user_files.staged_in(path.parent)).write_bytes(data)
    user_files.put_in_place(staged, path.resolve())
    staged.unlink(missing_ok=True)


@pytest.fixture(params=[user_files.rewrite, put_in_place])
def rewrite(request):
    return request.param


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "page").write_bytes(b"old text")
    path.chmod(0o640)
    os.utime(path, (0, 0))
    return path


def refuse(*_):
    raise PermissionError(errno.EPERM, "not permitted")


@as_root
@pytest.mark.parametrize("may_give_away", [True, False])
def test_the_owner_and_the_group_stay(rewrite, file, may_give_away, monkeypatch):
    os.chown(file, 1234, 4321)
    if not may_give_away:
        monkeypatch.setattr(os, "chown", refuse)
    rewrite(file, b"new")
    assert (file.stat().st_uid, file.stat().st_gid, file.read_bytes()) == (1234, 4321, b"new")


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize("data", [b"new", b"a new and longer text"])
def test_the_mode_and_links_stay_and_the_time_moves(rewrite, file, link, data):
    link(file, other := file.with_name("other"))
    rewrite(other, data)
    assert other.samefile(file) and file.read_bytes() == data
    assert file.stat().st_mode & 0o777 == 0o640 and file.stat().st_mtime > 0
    assert sorted(file.parent.iterdir()) == [other, file]


def test_a_staging_folder_that_is_of_no_use_is_passed_over(file, tmp_path):
    user_files.rewrite(file, b"new", [tmp_path / "missing"])
    assert file.read_bytes() == b"new"


def test_a_file_that_cannot_grow_stays_as_it_was(file):
    os.link(file, file.with_name("other"))
    (staged := file.with_name("staged")).write_bytes(b"x" * 100)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            user_files.put_in_place(staged, file)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert file.read_bytes() == b"old text"
