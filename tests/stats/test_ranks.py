import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from swarmdx.stats.ranks import critical_difference, fewest_problems, friedman, rank, rank_sum, wilcoxon


def test_pairs_agree_with_scipy_and_statsmodels():
    costs = np.random.default_rng(0).normal(size=(12, 4)) + np.arange(4) / 2
    pairs = rank(costs, "abcd").pairs
    assert (pairs[2].first, pairs[2].second) == ("a", "d")
    assert pairs[2].p == pytest.approx(stats.wilcoxon(costs[:, 0], costs[:, 3]).pvalue)
    corrected = multipletests([pair.p for pair in pairs], method="holm")[1]
    assert [pair.p_holm for pair in pairs] == pytest.approx(corrected)


def test_ranks_worked_by_hand():
    test = friedman([[1, 2, 3]] * 4)
    assert (test.statistic, test.p) == pytest.approx((8, np.exp(-4)))
    assert rank([[1, 2, 2], [3, 1, 2]], "abc").mean_ranks == {"a": 2, "b": 1.75, "c": 2.25}
    assert friedman(np.ones((5, 3))) is None
    assert wilcoxon([1, 2], [1, 2]) == 1


@pytest.mark.parametrize("competitors", [2, 7])
def test_a_clean_sweep_counts_only_with_enough_problems(competitors):
    needed = fewest_problems(competitors * (competitors - 1) // 2)
    for problems in (needed - 1, needed):
        costs = np.outer(np.arange(1, problems + 1), np.arange(competitors))
        assert (rank(costs, "abcdefg"[:competitors]).pairs[0].p_holm < 0.05) == (problems == needed)


def test_the_critical_difference_is_demsars():
    assert critical_difference(problems=14, competitors=4) == pytest.approx(
        2.569 * (20 / 84) ** 0.5, abs=1e-3
    )


def test_the_rank_sum_test_names_the_winner():
    # Of the 70 ways to part eight ranks in two, two are as extreme as this.
    found = rank_sum([1, 2, 3, 4], [5, 6, 7, np.inf])
    assert (found.p, found.outcome) == (pytest.approx(2 / 70), "win")
    assert rank_sum([5, 6, 7, 8], [1, 2, 3, 4]).outcome == "loss"
    assert rank_sum([1, 2, 3], [4, 5, 6]).outcome == rank_sum([np.inf] * 9, [np.inf] * 9).outcome == "tie"
