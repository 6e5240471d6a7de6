import pytest
from invoicing.invoice import Invoice


def test_total_includes_tax():
    assert Invoice((1000, 250), tax_percent=20).total == 1500


def test_a_refund_mirrors_its_charge():
    assert Invoice((-105,), tax_percent=10).total == -Invoice((105,), tax_percent=10).total


def test_instalments_add_up_to_the_total():
    assert Invoice((10000,)).instalments(3) == [3334, 3333, 3333]


def test_there_is_at_least_one_instalment():
    with pytest.raises(ValueError, match="at least 1"):
        Invoice((100,)).instalments(0)
