import os

import pytest

from vrdjax.errors import InputError
from vrdjax.io.files import new_file, new_folder


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyError), new_file(tmp_path / "out") as file:
        file.write(b"new")
        raise KeyError
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("out", "old")]


def test_a_folder_appears_only_when_whole_and_is_never_replaced(tmp_path):
    with new_folder(tmp_path / "out") as draft:
        (draft / "a").write_text("1")
        assert not (tmp_path / "out").exists()
    with pytest.raises(InputError, match="already exists"), new_folder(tmp_path / "out"):
        pass
    assert (tmp_path / "out" / "a").read_text() == "1"


def test_a_link_or_a_pipe_is_written_through_and_not_replaced(tmp_path):
    (tmp_path / "link").symlink_to("real")
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    for name in ("link", "pipe"):
        with new_file(tmp_path / name) as file:
            file.write(b"new")
    assert (tmp_path / "real").read_bytes() == os.read(reader, 9) == b"new"
    os.close(reader)
