"""Each statistic against an independent implementation."""

from fractions import Fraction
from itertools import permutations

import numpy as np
import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower
from statsmodels.stats.proportion import proportion_confint

from freshsolve import stats
from freshsolve.design import Candidate, GradedAnswer, plurality

differences = st.lists(st.integers(-4, 4).map(lambda n: n / 4), min_size=2, max_size=11)


@given(differences)
def test_sign_test(values):
    up, down = sum(v > 0 for v in values), sum(v < 0 for v in values)
    assert stats.sign_test(values).p == pytest.approx(scipy.stats.binomtest(up, up + down).pvalue if up + down else 1)


def test_rounding_cannot_break_a_tie():
    assert stats.sign_test([0.1 + 0.2 - 0.3] * 20) == stats.permutation_test([0.1 + 0.2 - 0.3] * 20) == (1, 0)


@given(differences, st.sampled_from([1, 3]))
def test_permutation_test(values, divisor):
    reference = scipy.stats.permutation_test([np.array(values) * 4], np.sum, permutation_type="samples")
    assert stats.permutation_test(np.array(values) / divisor).p == pytest.approx(reference.pvalue)


def test_a_sampled_permutation_test():
    values = np.random.default_rng(0).normal(0.1, 1, 300)
    assert stats.permutation_test(values).p == pytest.approx(scipy.stats.ttest_1samp(values, 0).pvalue, abs=0.01)


def test_homogeneity_test():
    a, b = [0, 0.25, 0.5, 0.5, 1, 0.75], [-0.25, 0, 0, 0.5, 0.25]
    gap = lambda x, y: abs(np.mean(x) - np.mean(y))  # noqa: E731
    reference = scipy.stats.permutation_test([a, b], gap, alternative="greater")
    assert stats.homogeneity_test(a, b).p == pytest.approx(reference.pvalue, abs=0.01)


@settings(max_examples=10)  # statsmodels collects garbage on every call
@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm(p_values):
    assert stats.holm(p_values) == pytest.approx(multipletests(p_values, method="holm", is_sorted=False)[1])


def test_bootstrap_interval():
    values = np.random.default_rng(1).integers(-2, 5, 60) / 4
    reference = scipy.stats.bootstrap([values], np.mean, method="percentile", random_state=0).confidence_interval
    assert stats.mean_interval(values, (-1, 1))[:2] == pytest.approx(tuple(reference), abs=0.01)


@pytest.mark.parametrize(("right", "size"), [(0, 3), (2, 10), (50, 50)])
def test_the_conservative_interval_is_clopper_pearson_on_zeros_and_ones(right, size):
    found = stats.mean_interval([1] * right + [0] * (size - right), (0, 1))
    assert found.conservative
    assert found[:2] == pytest.approx(proportion_confint(right, size, method="beta"), abs=0.01)


@given(differences)
def test_no_result_depends_on_the_order_or_the_sign_convention(values):
    assert stats.mean_interval(values, (-1, 1)) == stats.mean_interval(values[::-1], (-1, 1))
    mirrored, plain = stats.permutation_test([-v for v in values]), stats.permutation_test(values)
    assert (mirrored.p, -mirrored.direction) == plain


def test_welch():
    reference = scipy.stats.ttest_ind_from_stats(0.3, 0.4, 16, 0.1, 0.3, 36, equal_var=False)
    assert stats.welch_p(0.2, (0.1, 0.05), (16, 36)) == pytest.approx(reference.pvalue)


def test_problems_needed():
    assert stats.problems_needed(0.12, 0.33, 0.01) == pytest.approx(
        TTestPower().solve_power(0.12 / 0.33, None, 0.01, 0.8), abs=1.5
    )


def vote_is_right(texts):
    answers = [text and GradedAnswer(text, text, text == "1") for text in texts]
    winner = plurality([Candidate(None, None, answer, answer, False) for answer in answers], "final_answer")
    return bool(winner and winner.correct)


@given(st.lists(st.sampled_from([None, "1", "1", "2", "2", "3"]), min_size=1, max_size=6))
def test_vote_and_pass_curves_equal_enumeration(pool):
    classes = tuple((pool.count(answer), pool.count(answer) * (answer == "1")) for answer in "123" if answer in pool)
    votes = stats.vote_curve(classes, pool.count(None), len(pool))
    passes = stats.pass_curve(len(pool), pool.count("1"), len(pool))
    for k in range(1, len(pool) + 1):
        draws = list(permutations(pool, k))
        assert votes[k - 1] == pytest.approx(float(Fraction(sum(map(vote_is_right, draws)), len(draws))))
        assert passes[k - 1] == pytest.approx(sum("1" in draw for draw in draws) / len(draws))
