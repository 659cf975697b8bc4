import pytest

from qwright.wording import share_text


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (2999 / 3000, "99.97%"),
        (1 - 1e-7, "99.99999%"),
        (1, "100.0%"),
        (1.0001, "100.01%"),
        (1 / 3000, "0.03%"),
        (0, "0.0%"),
        (0.545, "54.5%"),
    ],
)
def test_only_all_reads_as_all_and_only_nothing_as_nothing(share, text):
    assert share_text(share) == text
