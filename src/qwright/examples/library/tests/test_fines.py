import pytest
from lending.fines import fine


@pytest.mark.parametrize(("days", "cents"), [(0, 0), (1, 20), (10, 200), (90, 500)])
def test_fine(days, cents):
    assert fine(days) == cents


def test_children_pay_half():
    assert fine(10, child=True) == 100
