import numpy as np

from vrdjax.data.loader import BucketedOrder, bucket_for


def test_buckets():
    assert [bucket_for(size, (4, 10)) for size in (0, 4, 5, 11, 41)] == [4, 4, 10, 20, 80]


def test_an_epoch_has_every_example_and_few_mixed_batches():
    sizes = np.random.default_rng(0).integers(1, 40, 103).tolist()
    order = BucketedOrder(sizes, (8, 16, 40), batch_size=4, seed=1)
    first, second = ([order(26 * epoch + k) for k in range(26)] for epoch in range(2))
    assert set(np.ravel(first)) == set(np.ravel(second)) == set(range(103))
    assert not np.array_equal(first, second)
    assert sum(len(set(order.padded[batch])) > 1 for batch in first) <= 2
    np.testing.assert_array_equal(BucketedOrder(sizes, (8, 16, 40), 4, 1)(30), second[4])
