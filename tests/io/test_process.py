import pytest

from vrdjax.io.process import memory_limit


@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/job", "memory/job/memory.limit_in_bytes")],
)
def test_a_control_groups_limit_counts(tmp_path, line, file):
    files = {
        "proc/self/cgroup": line,
        f"sys/fs/cgroup/{file}": "1000\n",
        "sys/fs/cgroup/memory.max": "max",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert memory_limit(tmp_path) == 1000
