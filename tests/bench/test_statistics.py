import pytest

from qwright.bench.statistics import mcnemar, pass_at, spearman, wilcoxon, wilson


def test_the_papers_wilson_interval():
    assert [round(100 * end, 1) for end in wilson(119, 120)] == [95.4, 99.9]


def test_the_papers_mcnemar_test():
    assert mcnemar(24, 1) == mcnemar(1, 24) == pytest.approx(1.55e-6, abs=5e-9)
    assert mcnemar(0, 0) == 1


def test_pass_at_k():
    assert [pass_at(k, [True, False, False]) for k in (1, 2, 3)] == pytest.approx([1 / 3, 2 / 3, 1])
    assert (pass_at(2, [False, False]), pass_at(2, [True])) == (0, None)


def test_wilcoxon_drops_ties():
    assert wilcoxon([0, 1, 2, 3, 4, 5, 0]) == pytest.approx(2 / 2**5)
    assert wilcoxon([0, 0]) is None


def test_a_constant_has_no_correlation():
    assert spearman([1, 2, 3, 4], [1, 30, 20, 400])[0] == pytest.approx(0.8)
    assert spearman([1, 2, 3], [1, 1, 1]) == (None, None)
