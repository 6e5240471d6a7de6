import pytest
from invoicing.money import split_evenly


@pytest.mark.parametrize(
    ("cents", "parts", "shares"),
    [(900, 3, [300, 300, 300]), (1001, 3, [334, 334, 333]), (2, 4, [1, 1, 0, 0])],
    ids=["no remainder", "two cents over", "fewer cents than parts"],
)
def test_shares_differ_by_at_most_a_cent(cents, parts, shares):
    assert split_evenly(cents, parts) == shares


def test_a_refund_splits_like_its_charge():
    assert split_evenly(-1001, 3) == [-334, -334, -333]
