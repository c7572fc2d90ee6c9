import pytest

import vrdjax
from tests.support import task_for
from vrdjax.errors import InputError


def test_overrides_take_their_settings_type():
    text = {"data.dir": "12", "data.buckets": "4,8", "model.classeme": "false", "train.warmup": "1"}
    config = vrdjax.load_config("configs/vidvrd.py", text)
    assert (config.data.dir, config.data.buckets) == ("12", (4, 8))
    assert (config.model.classeme, config.train.warmup) == (False, 1.0)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"train__stpes": "5"}, r"did you mean train\.steps"),
        ({"train__steps": "many"}, "must be of type int"),
        ({"train__steps": "0"}, r">= 1.*config\.train\.steps"),
        ({"model__roi_pooling": "min"}, r"config\.model\.roi_pooling"),
        ({"model__heads": "5"}, "multiple of heads"),
    ],
)
def test_mistakes(scenes, overrides, message):
    with pytest.raises(InputError, match=message):
        task_for(scenes, **overrides)


def test_a_misspelt_setting_in_a_file(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from vrdjax.configs import vidor\n"
        "def get_config():\n    config = vidor.get_config()\n    config.train.stpes = 1\n"
    )
    with pytest.raises(InputError, match=r"mine\.py.*stpes"):
        vrdjax.load_config(tmp_path / "mine.py")
