import zipfile

import pytest

from vrdjax.errors import InputError
from vrdjax.tasks.relation.data.glove import class_vectors


def test_names_average_their_words(tmp_path):
    with zipfile.ZipFile(tmp_path / "glove.zip", "w") as archive:
        archive.writestr("narrow.txt", "ball 1\n")
        archive.writestr("wide.txt", "\ufeffball 3 0\r\n\r\nthe 9 9\r\nSports\t0\t6\r\n")
    vectors = class_vectors(tmp_path / "glove.zip", ["ball/sports_ball", "okapi"])
    assert vectors == {"ball/sports_ball": [2, 2]}


def test_a_short_line_is_named(tmp_path):
    (tmp_path / "glove.txt").write_text("dog 1 2\ncat 1")
    with pytest.raises(InputError, match="line 2"):
        class_vectors(tmp_path / "glove.txt", ["dog", "cat"])
