import time

import pytest
from lending.desk import Desk


@pytest.fixture
def desk():
    time.sleep(0.3)  # as if it opened a database
    desk = Desk()
    desk.lend("Emma", today=0)
    return desk


def test_lend(desk):
    assert desk.due == {"Emma": 21}


def test_lend_twice(desk):
    with pytest.raises(ValueError, match="is out"):
        desk.lend("Emma", today=1)


def test_renew(desk):
    desk.renew("Emma", today=20)
    assert desk.due == {"Emma": 42}


def test_renew_too_late(desk):
    with pytest.raises(ValueError, match="is overdue"):
        desk.renew("Emma", today=22)


def test_return_late(desk):
    assert desk.take_back("Emma", today=24) == 60
