import numpy as np

from vrdjax.records.loader import BucketedOrder, GroupedOrder, bucket_for


def test_buckets():
    assert [bucket_for(size, (4, 10)) for size in (0, 4, 5, 11, 41)] == [4, 4, 10, 20, 80]


def test_an_epoch_has_every_example_and_few_mixed_batches():
    padded = np.random.default_rng(0).choice([8, 16, 40], 103)
    order = BucketedOrder(padded, batch_size=4, seed=1)
    first, second = ([order(26 * epoch + k) for k in range(26)] for epoch in range(2))
    assert set(np.ravel(first)) == set(np.ravel(second)) == set(range(103))
    assert not np.array_equal(first, second)
    assert sum(len(set(padded[batch])) > 1 for batch in first) <= 2
    np.testing.assert_array_equal(BucketedOrder(padded, 4, 1)(30), second[4])


def test_p_by_k_batches_give_every_group_its_turn():
    groups = np.array(list("aaaaaaabbbbccccdeeeefffff"))
    order = GroupedOrder(groups, per_group=3, batch_size=9, seed=0)
    for step in range(0, 20, 2):
        rows = np.reshape([order(step), order(step + 1)], (6, 3))
        assert sorted(map("".join, groups[rows])) == [3 * name for name in "abcdef"]
        assert all(len(set(row)) == (1 if groups[row[0]] == "d" else 3) for row in rows)
    assert set(np.ravel([order(step) for step in range(20)])) == set(range(len(groups)))
    np.testing.assert_array_equal(GroupedOrder(groups, 3, 9, 0)(7), order(7))
