import random

from spacy_clinnlp.ml.batching import groups_by_length, shuffled_batches


def test_a_long_item_is_not_padded_beside_short_ones():
    assert groups_by_length(["x" * 50, "a", "bb", "ccc", "d"], len, 6) == [
        ["a", "d", "bb"],
        ["ccc"],
        ["x" * 50],
    ]


def test_batches_hold_every_example_once_and_do_not_come_in_order_of_length():
    random.seed(0)
    examples = ["x" * length for length in range(1, 2501)]
    batches = list(shuffled_batches(examples, words=10**6, texts=10))
    assert sorted(example for batch in batches for example in batch) == examples
    assert {len(batch) for batch in batches} == {10}
    assert all(len(batch[-1]) - len(batch[0]) == 9 for batch in batches)
    assert batches[:100] != sorted(batches[:100])
